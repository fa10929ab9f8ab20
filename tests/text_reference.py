"""The text path, slowly and obviously: regular expressions, lists of strings, and one step after another.

It shares little with the product: the tables, which characters are letters, and the hash of a word.
"""

import html
import re
import string
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from nltk.stem.porter import PorterStemmer

from sentimill.pipeline.text import characters, tables
from sentimill.pipeline.text.hashing import NOT
from sentimill.pipeline.text.lines import Lines


def hash_words(words):
    """The hashes that `Scanned.words` holds for these cleaned words."""
    hashes = Lines.of([word.removeprefix("not_") for word in words]).hashes
    hashes[[word.startswith("not_") for word in words]] ^= NOT
    return hashes.astype(np.uint32)


def one_of(kind):
    edges = np.flatnonzero(np.diff(characters.CLASSES[:0x110000] == kind, prepend=False, append=False))
    return "[" + "".join(f"\\U{first:08x}-\\U{end - 1:08x}" for first, end in edges.reshape(-1, 2)) + "]"


LETTER, SYMBOL, MODIFIER = one_of(characters.LETTER), one_of(characters.SYMBOL), one_of(characters.MODIFIER)
LINK = r"(?i:https?:|www\.[a-z0-9]|[a-z0-9]+(?:\.[a-z0-9]+)?\.[a-z][a-z0-9]?[a-z]/)[!-\x7f]*"
KINDS = {
    "link": LINK,
    "word": rf"#?(?!{LINK}){LETTER}(?:(?!(?i:https?:))(?:{LETTER}|['‘’](?=[A-Za-z])))*",
    "mention": r"(?<![A-Za-z0-9])@\w+(?:[.@][a-z][\w-]*)*",
    "symbol": rf"[\U0001f1e6-\U0001f1ff]{{2}}|{SYMBOL}(?:{MODIFIER}|\u200d{SYMBOL})*",
    "punctuation": rf"&(?:amp|lt|gt|quot);|\.+|!+|\?+|{one_of(characters.PUNCTUATION)}",
}
TOKEN = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in KINDS.items()), re.ASCII)


class Porter(PorterStemmer):
    """Snowball's rendering of Porter's paper undoubles only the letters that English doubles before -ed and -ing."""

    def _ends_double_consonant(self, word):
        return super()._ends_double_consonant(word) and word[-1] in "bdfgmnprtlsz"


porter = cache(Porter(PorterStemmer.ORIGINAL_ALGORITHM).stem)


class Token(NamedTuple):
    kind: str
    raw: str
    text: str
    key: str | None = None  # what a word is looked up by
    marker: str | None = None
    negated: bool = False


@dataclass
class Post:
    stages: list  # the words before step 1 and after each of steps 1 to 7
    markers: list
    senti: float
    valence: tuple
    special: Counter


@cache
def fold(text):
    return unicodedata.normalize("NFC", re.sub("[‘’]", "'", re.sub(MODIFIER, "", text))).lower()


@cache
def cut_runs(text, to):
    return re.sub(r"([\0-\x7f])\1{2,}", r"\1" * to, text)


class Reference:
    def __init__(self, settings):
        def read(kind):
            return zip(*tables.read(settings.tables, kind), strict=True)

        self.settings = settings
        self.slang = dict(read("slang")) if settings.expand_slang else {}
        self.emoji = dict(read("emoji")) if settings.emoji_markers else {}
        self.emoticons = {form: name for name, _ in read("emoticons") for form in (name, html.escape(name, False))}
        self.initials = {form[0] for form in self.emoticons}
        self.negators = {word for (word,) in read("negators")} if settings.negation else set()
        self.fillers = {word for (word,) in read("fillers")}
        self.stop_words = {word for (word,) in read("stop_words")}
        self.antonyms, self.tags = dict(read("antonyms")), dict(read("parts_of_speech"))
        self.scores = {(word, tag): float(score) for word, tag, score in read("sentiwordnet")}
        self.lexicon = {word: round(float(valence), 2) for word, valence in read("lexicon")}
        self.hashtags = {word: 1 if sign == "positive" else -1 for word, sign in read("hashtags")}
        for rule in ("own_valence", "unpunctuated", "ascii", "unstopped", "stemmed"):  # to get through 50,000 tweets
            setattr(self, rule, cache(getattr(self, rule)))

    def emoticon_at(self, text, at):
        before = text[at - 1] if at else " "
        if text[at] in string.digits and (before > " " or re.search(rb"\([^)\0]{0,99}\Z", text[:at].encode())):
            return None
        for form in sorted((form for form in self.emoticons if text.startswith(form, at)), key=len, reverse=True):
            end = re.compile(f"{re.escape(form)}{re.escape(form[-1])}{{0,64}}").match(text, at).end()
            in_number = before in string.digits or re.match("[.,:][0-9]|%", text[end:])
            if not (form[-1] in string.digits and in_number) and (form[-1] == ")" or not re.match(LETTER, text[end:])):
                return self.emoticons[form], end
        return None

    def split(self, text):
        tokens, at = [], 0
        while at < len(text):
            if text[at] in self.initials and (found := self.emoticon_at(text, at)):
                name, at = found
                tokens.append(Token("emoticon", name, fold(name), marker=name))
            elif match := TOKEN.match(text, at):
                folded = fold(match[0])
                listed = [name for name in (folded, folded.split("\u200d")[0]) if name in self.emoji]
                key = folded.removeprefix("#") if match.lastgroup == "word" else None
                tokens.append(Token(match.lastgroup, match[0], folded, key, listed[0] if listed else None))
                at = match.end()
            else:
                at += 1
        return tokens

    def senti(self, token):
        return self.scores.get((token.key, self.tags.get(token.key, "n")[0]), 0)

    def negatable(self, token):
        return bool({"v", "a"} & set(self.tags.get(token.key, ""))) or token.key in self.antonyms

    def merge_negators(self, tokens):
        merged, rest = [], list(tokens)
        while rest:
            token = rest.pop(0)
            if token.key in self.negators and rest:
                filler = len(rest) > 1 and rest[0].key in self.fillers and self.negatable(rest[1])
                if self.negatable(rest[filler]) and rest[filler].key not in self.negators:
                    token, rest = rest[filler]._replace(negated=True), rest[filler + 1 :]
            merged.append(token)
        return merged

    def negate_scopes(self, tokens):
        left = 0
        for token in tokens:
            negator = token.key in self.negators
            left = self.settings.negation_scope + 1 if negator else max(left - 1, 0) * (token.kind == "word")
            yield token._replace(negated=True) if left and not negator else token

    def unpunctuated(self, token):
        if token.kind == "emoticon":
            return token.text
        if token.kind == "punctuation":
            return token.text[:2] if self.settings.keep_marks and token.text[0] in "!?" else ""
        return cut_runs(re.sub(r"[!-@\[-`{-\x7f]", "", token.text), 2)

    def ascii(self, token):
        stays = not self.settings.drop_non_ascii or (token.kind == "symbol" and self.settings.keep_symbols)
        return "" if token.marker else token.text if stays else re.sub(r"[^\0-\x7f]", "", token.text)

    def unstopped(self, token):
        return "" if {token.key, token.text} & self.stop_words and not token.negated else token.text

    def stemmed(self, token):
        return porter(token.text) if token.kind == "word" and len(token.text.encode()) > 2 else token.text

    def worth(self, key):
        if key in self.lexicon:
            return self.lexicon[key]
        plain = self.slang.get(key, key.replace("'", "") if key in self.negators else "")
        return sum(self.lexicon.get(word, 0) for word in plain.split())

    def own_valence(self, token):
        if token.kind == "word":
            return self.worth(token.key) or self.worth(cut_runs(token.key, 2)) or self.worth(cut_runs(token.key, 1))
        return self.lexicon.get(token.text[0], 0) if token.kind == "punctuation" and token.text[0] in "!?" else 0

    def valence(self, tokens):
        weights, values, left, rest = self.settings.valence, [], 0, list(tokens)
        while rest:
            token = rest.pop(0)
            keys = [token.key or "", rest[0].key or ""] if rest else []
            spellings = keys, [key.replace("'", "") if key in self.negators else key for key in keys]
            value, key = self.own_valence(token), token.key
            if pair := next((" ".join(words) for words in spellings if " ".join(words) in self.lexicon), None):
                value, key = self.lexicon[pair], rest.pop(0) and pair
            if key == "but":
                values = [earlier * weights.before_but for earlier in values]
            if key in self.negators:
                left = weights.scope
            elif left and key not in (None, "but"):
                value *= weights.negated_positive if value > 0 else weights.negated_negative
                left -= 1
            else:
                left = 0
            values.append(value)
        return sum(value for value in values if value > 0), -sum(value for value in values if value < 0)

    def special(self, tokens):
        counts = Counter(token.kind + "s" for token in tokens if token.kind in ("link", "mention"))
        for token in tokens:
            if token.kind == "word":
                counts[self.tags.get(token.key, "n")[0]] += bool(re.search("[A-Za-z]", token.raw))
                counts["capitals"] += len(re.findall("[A-Z]", token.raw)) > 1 and not re.search("[a-z]", token.raw)
                counts["repeated_letters"] += bool(re.search(r"([A-Za-z])\1\1", token.raw))
                sign = self.worth(token.key) if self.settings.tables.hashtags == "default" else 0
                sign = self.hashtags.get(token.key, sign) * token.raw.startswith("#")
                counts["positive_hashtags"] += sign > 0
                counts["negative_hashtags"] += sign < 0
        return counts

    def scan(self, text):
        settings, read = self.settings, self.split(text or "")
        plain = [new for old in read for new in (self.split(self.slang[old.key]) if old.key in self.slang else [old])]
        unlinked = [token for token in plain if not (settings.drop_links and token.kind in ("link", "mention"))]
        tokens = list(self.negate_scopes(unlinked)) if settings.negation_scope else self.merge_negators(unlinked)
        senti = sum(-self.senti(token) if token.negated else self.senti(token) for token in tokens)
        markers = [token.marker for token in tokens if token.marker]
        if not settings.negation_scope:
            opposites = [self.antonyms.get(token.key) if token.negated else None for token in tokens]
            tokens = [
                Token("word", word, word, word) if word else old for word, old in zip(opposites, tokens, strict=True)
            ]

        stages = [read, plain, unlinked, tokens]
        steps = [
            (settings.drop_punctuation, self.unpunctuated),
            (True, self.ascii),
            (settings.drop_stop_words, self.unstopped),
            (settings.stem, self.stemmed),
        ]
        for on, step in steps:
            texts = ((token, step(token) if on else token.text) for token in stages[-1])
            stages.append([token if new == token.text else token._replace(text=new) for token, new in texts if new])
        words = [["not_" * token.negated + token.text for token in stage] for stage in stages]
        return Post(words, markers, senti, self.valence(read), self.special(read) if settings.special else None)
