"""How text becomes words and markers. The defaults are sentimill's own recipe; configs/paper.yaml has the paper's."""

from typing import Annotated, Literal

from msgspec import Meta, field

from sentimill.pipeline.section import Section


class InlineTable(Section, frozen=True):
    """A user's table as text, so that it travels to workers and into a saved model."""

    name: str
    content: str


Table = str | InlineTable


class Tables(Section, frozen=True):
    """Each is the name of a shipped table, or the path or URL of a tab-separated file."""

    slang: Annotated[Table, Meta(description="Slang: word, plain words.")] = "default"
    emoticons: Annotated[Table, Meta(description="Emoticon, positive or negative. `paper` is shipped too.")] = "default"
    emoji: Annotated[Table, Meta(description="Emoji, positive or negative.")] = "default"
    negators: Annotated[Table, Meta(description="Words that negate, one a line.")] = "default"
    fillers: Annotated[Table, Meta(description="Words that may stand between a negator and its word.")] = "default"
    antonyms: Annotated[Table, Meta(description="Adjective, its antonym.")] = "default"
    stop_words: Annotated[Table, Meta(description="Stop words, one a line.")] = "default"
    parts_of_speech: Annotated[Table, Meta(description="Word, its tags as letters, likeliest first.")] = "default"
    sentiwordnet: Annotated[Table, Meta(description="Word, tag (n, v, a or r), score.")] = "default"
    lexicon: Annotated[Table, Meta(description="Word or pair of words, valence. `vader` is shipped too.")] = "default"
    hashtags: Annotated[
        Table, Meta(description="Hashtag, positive or negative, for SpecialF. By default the lexicon decides.")
    ] = "default"


class ValenceSettings(Section, frozen=True):
    """How the lexicon's valences add up over a post."""

    scope: Annotated[int, Meta(ge=0, le=100, description="Words that a negator reaches, up to punctuation.")] = 3
    negated_positive: Annotated[float, Meta(ge=-1, le=1, description="Multiplies a negated positive word.")] = -0.7
    negated_negative: Annotated[float, Meta(ge=-1, le=1, description="Multiplies a negated negative word.")] = -0.2
    before_but: Annotated[float, Meta(ge=0, le=1, description="Multiplies all that comes before a `but`.")] = 0.5


class TextSettings(Section, frozen=True):
    expand_slang: Annotated[bool, Meta(description="Step 1: slang becomes plain words.")] = True
    drop_links: Annotated[bool, Meta(description="Step 2: links and mentions go.")] = True
    negation: Annotated[bool, Meta(description="Step 3: negated words become `not_word` or an antonym.")] = True
    negation_scope: Annotated[
        int,
        Meta(
            ge=0,
            le=100,
            description="0: a negator merges with the next verb or adjective, as in the paper. "
            "N: it stays, and up to N words before the next punctuation become `not_word`.",
        ),
    ] = 3
    drop_punctuation: Annotated[
        bool, Meta(description="Step 4: punctuation, digits and `#` go, and repeated letters are cut to two.")
    ] = True
    keep_marks: Annotated[bool, Meta(description="`!` and `?` survive step 4 as words.")] = True
    drop_non_ascii: Annotated[bool, Meta(description="Step 5: non-ASCII characters go. Markers go regardless.")] = True
    keep_symbols: Annotated[bool, Meta(description="Emoji that are not markers survive step 5 as words.")] = False
    drop_stop_words: Annotated[bool, Meta(description="Step 6: stop words go.")] = False
    stem: Annotated[bool, Meta(description="Step 7: Porter stemming.")] = True
    emoji_markers: Annotated[bool, Meta(description="Emoji are markers, as emoticons are.")] = True
    special: Annotated[bool, Meta(description="Count the SpecialF features of each post.")] = False
    tagging: Annotated[
        Literal["table", "context"],
        Meta(
            description="Parts of speech for the SentiWordNet score: each word's likeliest, or, for seed candidates, "
            "from NLTK's perceptron tagger, whose data must be installed."
        ),
    ] = "table"
    valence: ValenceSettings = field(default_factory=ValenceSettings)
    tables: Tables = field(default_factory=Tables)
