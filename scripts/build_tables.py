"""Build the derived tables in pipeline/resources from WordNet 3.0, SentiWordNet 3.0 and scikit-learn's stop words.

Usage: NLTK_DATA=FOLDER python scripts/build_tables.py [OUT]

FOLDER holds corpora/wordnet and corpora/sentiwordnet, as conda-forge's nltk_data does. NLTK refuses data that
a group can write to. The same data gives the same tables.
"""

import gzip
import re
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import nltk
from nltk.corpus import sentiwordnet
from nltk.corpus.reader.wordnet import Lemma, WordNetCorpusReader
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

RESOURCES = Path(__file__).parents[1] / "pipeline" / "resources"
OPEN_TAGS = "nvar"
# WordNet has only nouns, verbs, adjectives and adverbs, and would read `it`, `in` and `as` as abbreviations.
CLOSED_TAGS = {
    "p": "i me my mine myself you your yours yourself yourselves he him his himself she her hers herself it its itself "
    "we us our ours ourselves they them their theirs themselves who whom whose what which someone somebody something "
    "anyone anybody anything everyone everybody everything nobody nothing none there",
    "d": "a an the this that these those each every either neither some any no all both another such",
    "i": "about above across after against along among around as at before behind below beside between beyond by "
    "despite down during except for from in inside into near of off on onto out outside over per since through "
    "throughout till to toward towards under until up upon via with within without",
    "c": "and or but nor so yet because although though while whereas if unless whether than when where why how",
    "m": "can could may might must shall should will would",
    "u": "oh ah aw aww hey hi hello wow yay ugh oops ouch yes yeah please haha hmm",
}


class English(WordNetCorpusReader):
    def map_wn(self, version: str = "wordnet") -> None:
        """Other languages need a mapping between versions, and more data."""


wordnet = English(nltk.data.find("corpora/wordnet"), None)


def inflections(lemma: str, tag: str) -> Iterator[str]:
    """Regular forms. WordNet lists the irregular ones, and those that double a letter."""
    yield lemma
    if tag in "nv":
        plural = lemma + "es" if re.search("(s|x|z|ch|sh)$", lemma) or lemma in ("do", "go") else lemma + "s"
        yield lemma[:-1] + "ies" if re.search("[^aeiou]y$", lemma) else plural
    stem = lemma.removesuffix("e")
    if tag == "v":
        yield from (stem + "ed", (lemma if lemma.endswith("ee") or lemma == "be" else stem) + "ing")
    if tag == "a" and len(re.findall("[aeiouy]+", stem)) == 1:
        yield from (stem + "er", stem + "est")


@cache
def senses(lemma: str, tag: str) -> list[Lemma]:
    """Commonest first."""
    return wordnet.lemmas(lemma, tag)


@cache
def frequency(lemma: str, tag: str) -> tuple[int, int]:
    """How often it occurs in WordNet's sense-tagged texts; the number of senses breaks ties."""
    return sum(sense.count() for sense in senses(lemma, tag)), len(senses(lemma, tag))


def readings() -> dict[str, dict[str, str]]:
    """word -> tag -> lemma, with the likeliest tag first."""
    found: dict[str, list[tuple[str, str]]] = {}
    for tag in OPEN_TAGS:
        pairs = [(form, lemma) for lemma in wordnet.all_lemma_names(tag) for form in inflections(lemma, tag)]
        with wordnet.open(f"{wordnet._FILEMAP[tag]}.exc") as file:
            pairs += [(line.split()[0], lemma) for line in file for lemma in line.split()[1:]]
        for form, lemma in pairs:
            if (
                re.fullmatch("[a-z]{2,}", form)
                and (len(lemma) > 2 or tag == "v" or form == lemma)
                and senses(lemma, tag)
            ):
                found.setdefault(form, []).append((lemma, tag))
    words: dict[str, dict[str, str]] = {}
    for form, options in sorted(found.items()):
        # Without evidence from the tagged texts, a word is itself before it is a form of another.
        ranked = sorted(options, key=lambda o: (frequency(*o)[0], o[0] == form, frequency(*o)[1], o), reverse=True)
        for lemma, tag in ranked:
            words.setdefault(form, {}).setdefault(tag, lemma)
    return words


@cache
def score(lemma: str, tag: str) -> float:
    """The sum over a word's senses of (positive - negative) / rank."""
    scored = (sentiwordnet.senti_synset(sense.synset().name()) for sense in senses(lemma, tag))
    return round(sum((one.pos_score() - one.neg_score()) / rank for rank, one in enumerate(scored, 1) if one), 4)


def antonym(adjective: str) -> str | None:
    """Only of the commonest sense: `not cool` is not `warm` by way of a rarer one."""
    names = [other.name() for sense in senses(adjective, "a")[:1] for other in sense.antonyms()]
    return next((name for name in names if re.fullmatch("[a-z]+", name)), None)


def write(path: Path, heading: str, rows: Iterable[Iterable[object]]) -> None:
    lines = [f"# {heading}", "# Made by scripts/build_tables.py. Licence and credit: LICENSES.md."]
    lines += ["\t".join(map(str, row)) for row in rows]
    data = "\n".join([*lines, ""]).encode()
    path.write_bytes(gzip.compress(data, mtime=0) if path.suffix == ".gz" else data)
    print(f"{path.name}: {len(lines) - 2:,} rows")


def main(out: Path) -> None:
    nltk.corpus.reader.sentiwordnet.wn = nltk.corpus.wordnet = wordnet
    closed = {word: tag for tag, words in CLOSED_TAGS.items() for word in words.split()}
    words = {word: lemmas for word, lemmas in readings().items() if word not in closed}
    tags = {word: "".join(lemmas) for word, lemmas in words.items()} | closed
    write(
        out / "parts_of_speech.tsv.gz",
        "Word, its tags, likeliest first; words that are only nouns are left out. From WordNet 3.0.",
        sorted((word, letters) for word, letters in tags.items() if letters != "n"),
    )
    scores = ((word, tag, score(lemma, tag)) for word, lemmas in words.items() for tag, lemma in lemmas.items())
    write(
        out / "sentiwordnet.tsv.gz",
        "Word, tag, score. Adapted from SentiWordNet 3.0 (Baccianella, Esuli and Sebastiani 2010), CC BY-SA.",
        (row for row in scores if row[2]),
    )
    adjectives = (word for word, lemmas in words.items() if tags[word][0] == "a" and lemmas["a"] == word)
    write(
        out / "antonyms.tsv",
        "Adjective, its antonym. From WordNet 3.0.",
        ((word, opposite) for word in adjectives if (opposite := antonym(word))),
    )
    negators = re.findall(r"(?m)^[a-z']+$", (RESOURCES / "negators.tsv").read_text())
    write(
        out / "stop_words.tsv",
        "scikit-learn's English stop words, and the negators that step 3 leaves behind.",
        ([word] for word in sorted({*ENGLISH_STOP_WORDS, *negators})),
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else RESOURCES)
