"""A user's word table: what each kind must hold, read from a file as people save it."""

import csv
import logging
import math
import re
import unicodedata
import zlib
from collections.abc import Callable
from dataclasses import dataclass

from sentimill.pipeline import store
from sentimill.pipeline.errors import InputError
from sentimill.pipeline.read.decoding import Decoder
from sentimill.pipeline.text import characters

TAGS = "nvarpdicmu"
LARGEST_FILE = 64 * 2**20
LONGEST_PHRASE = 80
MOST_ROWS = {"emoticons": 1000, "emoji": 20_000}
MOST_SCORE = 100
_HEADINGS = frozenset(
    """word words term token phrase slang abbreviation meaning expansion replacement plain emoticon emoji hashtag tag
    tags pos adjective antonym negator filler stop score valence value weight sentiment polarity label sign""".split()
)


@dataclass(frozen=True)
class Column:
    wanted: str
    tidy: Callable[[str], str | None]  # the cell as it is stored, or None if it is wrong


def _matching(pattern: str, prepare: Callable[[str], str] = characters.fold) -> Callable[[str], str | None]:
    return lambda cell: cell if re.fullmatch(pattern, cell := prepare(cell)) else None


def _sign(cell: str) -> str | None:
    return {"1": "positive", "+1": "positive", "-1": "negative"}.get(cell) or _matching("positive|negative")(cell)


def _number(cell: str) -> str | None:
    cell = unicodedata.normalize("NFKC", cell).replace(",", ".").replace("−", "-")
    try:
        return cell if math.fabs(float(cell)) <= MOST_SCORE else None
    except ValueError:
        return None


def _key(cell: str) -> str:
    return characters.fold(cell).removeprefix("#")


WORD = Column("a single word", _matching(characters.WORD, _key))
PHRASE = Column(f"plain words, {LONGEST_PHRASE} characters at most", _matching(f".{{1,{LONGEST_PHRASE}}}"))
SIGN = Column("positive or negative", _sign)
NUMBER = Column(f"a number from -{MOST_SCORE} to {MOST_SCORE}", _number)
COLUMNS = {
    "slang": (WORD, PHRASE),
    "emoticons": (Column("an emoticon of 2 to 16 characters, without spaces", _matching(r"\S{2,16}", str)), SIGN),
    "emoji": (Column("a single emoji", _matching(characters.EMOJI)), SIGN),
    "negators": (WORD,),
    "fillers": (WORD,),
    "antonyms": (WORD, WORD),
    "stop_words": (WORD,),
    "parts_of_speech": (WORD, Column(f"tags out of the letters {TAGS}", _matching(f"[{TAGS}]+"))),
    "sentiwordnet": (WORD, Column("n, v, a or r", _matching("[nvar]")), NUMBER),
    "lexicon": (Column("a word or two", _matching(".+", _key)), NUMBER),  # an entry of over two words matches nothing
    "hashtags": (WORD, SIGN),
}


def load(kind: str, url: str) -> str:
    """The file's table, checked."""
    try:
        return checked(kind, url, _with_tabs(kind, url, _download(kind, url)))
    except InputError as error:
        raise InputError(store.redact(str(error))) from None


def _download(kind: str, url: str) -> str:
    try:
        fs, path = store.locate(url)
        with fs.open(path, "rb", compression="infer") as file:
            data = file.read(LARGEST_FILE + 1)
    except (OSError, EOFError, ValueError, ImportError, zlib.error) as error:
        raise InputError(
            f"Cannot read the {kind} table {url}: {error}. Set text.tables.{kind} to a file, or to `default`."
        ) from None
    if len(data) > LARGEST_FILE:
        raise InputError(f"The {kind} table {url} is over {LARGEST_FILE >> 20} MiB. Leave out its rarest entries.")
    decoder = Decoder(url, None)
    try:
        text = b"".join(decoder.decode(iter([data]))).decode("utf-8-sig")
    except (InputError, UnicodeError):
        raise InputError(f"The {kind} table {url} is not UTF-8 text. Save it as tab-separated UTF-8.") from None
    if decoder.guessed:
        logging.getLogger("sentimill").warning("The %s table is not UTF-8 and was read as %s.", kind, decoder.encoding)
    if not text.strip():
        raise InputError(f"The {kind} table {url} is empty. If that is meant, put a comment in it: '# none'.")
    return text


def _with_tabs(kind: str, url: str, text: str) -> str:
    """Line for line, without a heading and without a spreadsheet's separators and quotes."""
    width, lines = len(COLUMNS[kind]), text.splitlines()
    filled = [number for number, line in enumerate(lines) if line.strip(" \t,;") and not _is_comment(line)]
    mark = next((mark for mark in "\t;," if all(mark in lines[number] for number in filled)), "\t")
    for number in filled:
        if mark == "\t":  # typed by hand, a lone quote is part of an emoticon
            cells = [re.sub(r'^"(.*)"$', _unquoted, cell) for cell in lines[number].split("\t")]
        else:
            cells = next(csv.reader([lines[number][:1000]], delimiter=mark, skipinitialspace=True))
        if mark == "," and any(cells[width:]):  # good,2,5 must not be read as 2
            raise InputError(f"The {kind} table {url}, line {number + 1}: too many commas. Separate cells by tabs.")
        names = set(re.findall(r"[^\s_]+", " ".join(cells[:width]).lower()))
        heading = number == filled[0] and names <= _HEADINGS
        lines[number] = "" if heading else "\t".join(" ".join(cell.split()) for cell in cells)
    return "\n".join(line if line.strip(",;") else "" for line in lines)


def _unquoted(cell: re.Match[str]) -> str:
    return cell[1].replace('""', '"')


def _is_comment(line: str) -> bool:
    return line.startswith(("# ", "```")) or line == "#"


def checked(kind: str, name: str, content: str) -> str:
    """The table without comments, blank lines and further columns, and with each cell tidied."""
    columns, rows = COLUMNS[kind], []
    layout = " <tab> ".join(column.wanted for column in columns)
    for number, line in enumerate(content.splitlines(), 1):
        if not line.strip() or _is_comment(line):
            continue
        cells = [cell.strip() for cell in line.split("\t")]
        row = [column.tidy(cell) for column, cell in zip(columns, cells, strict=False)]
        if len(row) < len(columns) or None in row:
            wrong = row.index(None) if None in row and len(row) == len(columns) else None
            cause = (
                f"{line[:60]!r} does not have the table's layout"
                if wrong is None
                else f"{cells[wrong][:60]!r} is not {columns[wrong].wanted}"
            )
            raise InputError(
                f"The {kind} table {name}, line {number}: {cause}. Each line must be: {layout}. "
                "Start a heading or a comment with '# '."
            )
        rows.append("\t".join(map(str, row)) + "\n")
    if len(rows) > MOST_ROWS.get(kind, len(rows)):
        raise InputError(f"The {kind} table {name} has {len(rows):,} entries. Keep at most {MOST_ROWS[kind]:,}.")
    return "".join(rows)
