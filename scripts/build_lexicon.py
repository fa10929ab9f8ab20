"""Build pipeline/resources/lexicon.tsv. Needs NLTK's `opinion_lexicon` data, found through NLTK_DATA.

python scripts/build_lexicon.py
"""

import re
from pathlib import Path

from nltk.corpus import opinion_lexicon
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

HERE = Path(__file__).parent
UNGRADED = 1.5  # the opinion lexicon gives only a sign
BORROWED = 0.6  # the published lexicons were not made for posts of every topic, and count for less
HEADER = """\
# Word or two-word phrase, and its valence from -4 to 4. Built by scripts/build_lexicon.py; later sources overrule.
# 1. The Opinion Lexicon, by Minqing Hu and Bing Liu (KDD 2004). Copyright 2011 Bing Liu, CC BY 4.0. Given a strength.
# 2. VADER's lexicon, by C.J. Hutto and Eric Gilbert (ICWSM 2014). Copyright 2016 C.J. Hutto, MIT licence. Scaled down.
# 3. scripts/graded_words.txt, which is model-labelled.
"""


def published() -> dict[str, float]:
    valences = dict.fromkeys(opinion_lexicon.positive(), UNGRADED) | dict.fromkeys(
        opinion_lexicon.negative(), -UNGRADED
    )
    valences |= SentimentIntensityAnalyzer().lexicon
    return {word: BORROWED * valence for word, valence in valences.items() if re.fullmatch("[a-z]{2,}", word)}


def graded() -> dict[str, float]:
    sections = re.findall(r"(?m)^\[(-?\d)\]$([^[]*)", (HERE / "graded_words.txt").read_text(encoding="utf-8"))
    return {word.replace("_", " "): float(grade) for grade, words in sections for word in words.split()}


if __name__ == "__main__":
    rows = (f"{word}\t{round(valence, 1):g}\n" for word, valence in sorted((published() | graded()).items()))
    (HERE.parent / "pipeline/resources/lexicon.tsv").write_text(HEADER + "".join(rows), encoding="utf-8")
