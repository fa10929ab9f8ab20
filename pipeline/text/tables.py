"""The word tables: the shipped ones, and users' replacements, checked and made portable."""

import gzip
import importlib.util
import re
from pathlib import Path

from msgspec.structs import replace

from sentimill.pipeline import resources, store
from sentimill.pipeline.text.settings import InlineTable, Table, Tables, TextSettings
from sentimill.pipeline.text.table_files import COLUMNS, checked, load
from sentimill.pipeline.text.table_files import TAGS as TAGS

SHIPPED = Path(resources.__file__).parent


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
        return InlineTable(table.name, checked(kind, table.name, table.content))
    if _shipped_files(kind, table) is not None:
        return table
    # Only the file's name is kept: a model may be shared, and a URL may hold a password.
    return InlineTable(Path(store.redact(table)).name, load(kind, table))
