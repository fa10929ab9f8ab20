"""Settings of `sentimill transfer` and `sentimill doc2vec`."""

from typing import Annotated, Literal

from msgspec import Meta

from sentimill.pipeline.section import Section

Count = Annotated[int, Meta(ge=1)]
Weight = Annotated[float, Meta(ge=0, le=1e6)]


class EncoderSettings(Section, frozen=True):
    name: Annotated[
        str, Meta(min_length=1, description="A Hugging Face id or folder with an ONNX file, or a doc2vec folder.")
    ] = "Xenova/all-MiniLM-L6-v2"
    int8: Annotated[bool, Meta(description="Use the model's 8-bit file where it has one.")] = True
    max_tokens: Annotated[
        int, Meta(ge=8, le=8192, description="A longer text is encoded from its start and its end, half each.")
    ] = 256
    pooling: Annotated[
        Literal["auto", "mean", "cls"],
        Meta(description="How tokens' vectors become one: `auto` follows the model's files, else the mean."),
    ] = "auto"


class Doc2VecSettings(Section, frozen=True):
    dimensions: Annotated[int, Meta(ge=2, le=2048, description="The length of a vector.")] = 100
    epochs: Annotated[Count, Meta(description="Passes over the corpus.")] = 10
    min_count: Annotated[Count, Meta(description="Words seen less often are left out.")] = 5
    inference_epochs: Annotated[Count, Meta(description="Passes over a new text to find its vector.")] = 20
    texts: Annotated[Count | None, Meta(description="Train on a random sample of this many texts; null: all.")] = None


class TransferSettings(Section, frozen=True):
    encoder: EncoderSettings = EncoderSettings()
    doc2vec: Doc2VecSettings = Doc2VecSettings()
    hidden: Annotated[
        tuple[Annotated[int, Meta(ge=1, le=4096)], ...],
        Meta(min_length=1, description="Hidden sizes to try. Without tuning, each list's first value is used."),
    ] = (32, 64)
    gamma_a: Annotated[
        tuple[Weight, ...], Meta(min_length=1, description="Values of γA to try, times the square root of the labels.")
    ] = (0.7, 0.2, 2.0)
    gamma_i: Annotated[
        tuple[Weight, ...], Meta(min_length=1, description="Values of γI to try, times labels times neighbours.")
    ] = (0.1, 0.0, 1.0)
    neighbours: Annotated[int, Meta(ge=0, le=100, description="Unlabelled neighbours of each labelled post.")] = 5
    tune_from: Annotated[
        int, Meta(ge=30, description="With fewer labels than this, a development set is too small to tune on.")
    ] = 300
    scores: Annotated[bool, Meta(description="Give the network the fast model's scores beside the vector.")] = True
    pool_posts: Annotated[Count, Meta(description="Unlabelled posts drawn to find neighbours among.")] = 10_000
    pretrain_posts: Annotated[int, Meta(ge=20, description="Posts drawn from the pre-training corpus.")] = 20_000
    teach: Annotated[
        Annotated[int, Meta(ge=100)] | None,
        Meta(description="Label only this many posts with the network, and teach the fast model from them."),
    ] = None
    cache: Annotated[
        str | None, Meta(description="A folder in which runs share their vectors; `null` keeps them in the run.")
    ] = None
