"""The SentiWordNet score of seed candidates, with parts of speech from NLTK's tagger in place of the word table."""

from functools import cache
from typing import Any

import numpy as np

from sentimill.pipeline.errors import InputError
from sentimill.pipeline.store import Array
from sentimill.pipeline.text.cache import TokenCache
from sentimill.pipeline.text.dictionary import IS_MARKER, SENTI_UNIT, SLANG, Dictionary
from sentimill.pipeline.text.gather import NEGATED, ROW_BITS, SWALLOWED
from sentimill.pipeline.text.lines import join
from sentimill.pipeline.text.rules import AFTER_LINKS
from sentimill.pipeline.text.split import Tokens

_SCORED = {"NN": 0, "VB": 1, "JJ": 2, "RB": 3}  # Penn Treebank tags, as places in SCORED_TAGS


@cache
def load_tagger() -> Any:
    from nltk.tag import PerceptronTagger

    try:
        return PerceptronTagger()
    except LookupError:
        raise InputError(
            "text.tagging=context needs the data of NLTK's perceptron tagger, which was not found. On this machine and "
            "on every worker, run `python -m nltk.downloader averaged_perceptron_tagger_eng`, or set NLTK_DATA to a "
            "folder that holds taggers/averaged_perceptron_tagger_eng and that only its owner can write to. "
            "Or use --set text.tagging=table, which needs no data."
        ) from None


class ContextScorer:
    def __init__(self, tokens: TokenCache, dictionary: Dictionary) -> None:
        self._tagger, self._dictionary = load_tagger(), dictionary
        phrases = tokens.split_phrases(dictionary.phrases)
        self._phrase_words = _spellings(phrases, slice(None))

    def candidates(self, marker_starts: Array, markers: Array) -> Array:
        """The posts that have markers, all of one sign."""
        signs = self._dictionary.markers.signs[markers[marker_starts[0] : marker_starts[-1]]]
        sums = np.diff(np.append(0, signs.cumsum())[marker_starts - marker_starts[0]])
        return np.flatnonzero((sums != 0) & (np.abs(sums) == np.diff(marker_starts)))

    def score(self, tokens: Tokens, numbers: Array, post: int, terms: Array, cache: TokenCache) -> float:
        span, entries = slice(*tokens.post_starts[post : post + 2]), self._dictionary.entries
        spellings = []  # one for each term
        for spelling, row in zip(_spellings(tokens, span), cache.rows.take(numbers[span]), strict=True):
            if row["flags"] & SLANG:
                phrase = entries["slang"][row["entry"]]
                places = range(*cache.phrase_starts[phrase : phrase + 2])
                kept = (at for at in places if cache.rows["stages"][cache.phrase_rows[at]] & AFTER_LINKS)
                spellings += [self._phrase_words[at] for at in kept]
            elif row["stages"] & AFTER_LINKS:
                spellings.append(spelling)

        terms = terms[cache.rows["stages"][terms & ROW_BITS] & AFTER_LINKS != 0]
        rows = cache.rows.take(terms & ROW_BITS)
        shown = np.flatnonzero(rows["flags"] & IS_MARKER == 0)
        total = 0
        for at, (_, tag) in zip(shown, self._tagger.tag([spellings[at] for at in shown]), strict=True):
            if tag[:2] in _SCORED and not terms[at] & SWALLOWED:
                score = int(entries["senti"][rows["entry"][at], _SCORED[tag[:2]]])
                total += -score if terms[at] & NEGATED else score
        return total / SENTI_UNIT


def _spellings(tokens: Tokens, span: slice) -> list[str]:
    lines = join(tokens.data, tokens.starts[span], tokens.ends[span]).decode(errors="replace").split("\n")[:-1]
    return ["I" if line == "i" else line.replace("’", "'").removeprefix("#") or line for line in lines]
