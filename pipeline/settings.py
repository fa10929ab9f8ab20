"""What a run can be told about its posts, features, seeds and learning."""

from typing import Annotated, Literal

from msgspec import Meta

from sentimill.pipeline.section import Section

Method = Literal["self-learning", "co-training"]
Use = Literal["train", "predict", "skip"]


class PostSettings(Section, frozen=True):
    languages: Annotated[
        tuple[str, ...],
        Meta(description="Where the input has a language field, other languages are skipped. `[]` keeps them all."),
    ] = ("en",)
    retweets: Annotated[Use, Meta(description="`predict` labels retweets but does not learn from them.")] = "predict"
    short: Annotated[Use, Meta(description="The same for posts left with under `min_words` words.")] = "predict"
    min_words: Annotated[int, Meta(ge=1, description="Cleaning step 9: a post with fewer words is short.")] = 4


class FeatureSettings(Section, frozen=True):
    min_count: Annotated[
        Annotated[int, Meta(ge=1)] | None,
        Meta(description="Cleaning step 8: rarer words go. `null` grows it with the corpus, from 1 to 10."),
    ] = None
    unigram_buckets: Annotated[int, Meta(ge=2, le=2**22, description="Hash buckets for words.")] = 2**22
    bigram_buckets: Annotated[int, Meta(ge=2, le=2**26, description="Hash buckets for pairs of words.")] = 2**20


class SeedSettings(Section, frozen=True):
    agreement: Annotated[bool, Meta(description="A marker makes a seed only if SentiWordNet agrees.")] = False
    lexicon: Annotated[
        bool, Meta(description="Where a class has under 100 seeds, posts with a clear lexicon score are seeds too.")
    ] = True
    beside_given: Annotated[
        bool, Meta(description="Use seeds beside given labels. `false` puts given labels in their place.")
    ] = True
    label_map: Annotated[
        dict[str, Literal["negative", "neutral", "positive"] | None],
        Meta(description="The class of each spelling of a given label; `null` leaves a spelling out."),
    ] = {}  # noqa: RUF012 (msgspec copies it)
    label_share: Annotated[
        float, Meta(gt=0, le=1, description="Use this share of `--label-column`; the other posts join the pool.")
    ] = 1.0
    random_sample: Annotated[
        bool,
        Meta(
            description="You vouch that the posts with given labels were drawn at random, so they correct the shares."
        ),
    ] = False
    holdout: Annotated[
        float,
        Meta(ge=0, le=0.5, description="The share of seeds held out: half to choose a model, half to report on."),
    ] = 0.2


class LearningSettings(Section, frozen=True):
    method: Annotated[
        Literal["best", "self-learning", "co-training"],
        Meta(description="`best` runs both, reports both, and labels with the better."),
    ] = "best"
    threshold: Annotated[float, Meta(ge=0, le=1, description="The confidence at which a post gets a label.")] = 0.9
    rounds: Annotated[int, Meta(ge=0, le=100, description="At most this many rounds.")] = 5
    co_training_rounds: Annotated[
        Annotated[int, Meta(ge=0, le=100)] | None, Meta(description="The same for co-training; `null` is `rounds`.")
    ] = None
    second_view: Annotated[
        Literal["bigram", "special"], Meta(description="The view that co-training pairs with unigrams.")
    ] = "bigram"
    bigram_weight: Annotated[
        float, Meta(ge=0, description="How much bigrams count beside unigrams in self-learning; 0 leaves them out.")
    ] = 0.5
    smoothing: Annotated[
        Literal["corpus", "add-one"],
        Meta(description="`corpus` evens out the classes, starts from the lexicon and drops faint weights."),
    ] = "corpus"
    priors: Annotated[
        Literal["equal", "data"], Meta(description="Equally likely classes, or their shares of the training set.")
    ] = "equal"
    relabel: Annotated[
        bool, Meta(description="Judge the whole pool afresh each round. With `false` a post joins for good.")
    ] = True
    keep: Annotated[
        Literal["best", "last"], Meta(description="Label with the best round on held-out labels, or with the last.")
    ] = "best"
    head: Annotated[
        bool,
        Meta(description="Use the lexicon in rounds, and end with a head. `false` is Naive Bayes alone."),
    ] = True
    neutral: Annotated[bool, Meta(description="Three classes even without neutral given labels.")] = False
    random_seed: Annotated[int, Meta(ge=0, lt=2**32, description="Decides every split and draw.")] = 0

    def __post_init__(self) -> None:
        if self.neutral and not self.head:
            raise ValueError("Naive Bayes alone cannot find neutral posts: drop --neutral, or set learning.head=true")
