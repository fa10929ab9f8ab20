"""The word tables: the shipped ones, and users' replacements, checked and made portable."""

import gzip
import importlib.util
import math
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from sentimill.pipeline import resources, store
from sentimill.pipeline.errors import InputError
from sentimill.pipeline.text import characters
from sentimill.pipeline.text.settings import InlineTable, Table, Tables, TextSettings

SHIPPED = Path(resources.__file__).parent
TAGS = "nvarpdicmu"
LARGEST_FILE = 64 * 2**20
LONGEST_PHRASE = 80
MOST_ROWS = {"emoticons": 1000, "emoji": 20_000}
MOST_SCORE = 100


@dataclass(frozen=True)
class Column:
    wanted: str
    tidy: Callable[[str], str | None]  # the cell as it is stored, or None if it is wrong


def _matching(pattern: str, prepare: Callable[[str], str] = characters.fold) -> Callable[[str], str | None]:
    return lambda cell: cell if re.fullmatch(pattern, cell := prepare(cell)) else None


def _sign(cell: str) -> str | None:
    return {"1": "positive", "+1": "positive", "-1": "negative"}.get(cell) or _matching("positive|negative")(cell)


def _number(cell: str) -> str | None:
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


def resolve(settings: TextSettings) -> TextSettings:
    """The same settings with every replaced table checked and inlined, so that they depend on no file."""
    tables = {kind: _inline(kind, getattr(settings.tables, kind)) for kind in COLUMNS}
    if settings.tagging == "context":
        from sentimill.pipeline.text.tagging import load_tagger

        load_tagger()
    return replace(settings, tables=Tables(**tables))


def read(tables: Tables, kind: str) -> list[list[str]]:
    """A table's columns."""
    table = _inline(kind, getattr(tables, kind))
    content = table.content if isinstance(table, InlineTable) else _shipped(kind, table)
    cells = content.replace("\n", "\t").split("\t")[:-1]
    width = len(COLUMNS[kind])
    return [cells[column::width] for column in range(width)]


def _shipped_files(kind: str, name: str) -> list[Path] | None:
    """None where `name` is not a shipped table. Later files overrule earlier ones."""
    if (kind, name) == ("lexicon", "vader"):
        return []
    if (kind, name) == ("emoticons", "paper"):
        return [SHIPPED / "emoticons_paper.tsv"]
    if (kind, name) == ("emoticons", "default"):
        return [SHIPPED / "emoticons_paper.tsv", SHIPPED / "emoticons.tsv"]
    return sorted(SHIPPED.glob(f"{kind}.tsv*")) if name == "default" else None


def _shipped(kind: str, name: str) -> str:
    parts = [_vader()] if name == "vader" else []
    for path in _shipped_files(kind, name) or []:
        text = (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()).decode()
        parts.append(re.sub(r"\A(# .*\n)*", "", text.replace("\r\n", "\n")))
    return "".join(parts)


def _vader() -> str:
    # Found, not imported: only the data file is wanted.
    package = importlib.util.find_spec("vaderSentiment")
    assert package is not None and package.origin is not None
    text = Path(package.origin).with_name("vader_lexicon.txt").read_text(encoding="utf-8")
    return "\n".join(re.findall(r"(?m)^[a-z0-9][a-z0-9' ]+\t[^\t]+", text)) + "\n"


def _inline(kind: str, table: Table) -> Table:
    if isinstance(table, InlineTable):
        return InlineTable(table.name, _checked(kind, table.name, table.content))
    if _shipped_files(kind, table) is not None:
        return table
    try:
        content = _checked(kind, table, _download(kind, table))
    except InputError as error:
        raise InputError(store.redact(str(error))) from None
    # Only the file's name is kept: a model may be shared, and a URL may hold a password.
    return InlineTable(Path(store.redact(table)).name, content)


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
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"The {kind} table {url} is not UTF-8 text. Save it as tab-separated UTF-8.") from None


def _checked(kind: str, name: str, content: str) -> str:
    """The table without comments, blank lines and further columns, and with each cell tidied."""
    columns, rows = COLUMNS[kind], []
    layout = " <tab> ".join(column.wanted for column in columns)
    for number, line in enumerate(content.splitlines(), 1):
        if not line.strip() or line.startswith("# ") or line == "#":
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
