"""Ids and texts as their authors meant them. Each repair touches only the rows that need it."""

import codecs
import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentimill.pipeline import store
from sentimill.pipeline.read.entities import unescape
from sentimill.pipeline.read.sources import Source

NULL = pa.scalar(None, pa.string())
# What a spreadsheet would compute, round or strip of its zeros, after any apostrophes that guard it.
NEEDS_GUARD = r"'*(?:\s*[=+\-@]|[\t\r]|(?:\d{12,}|0\d+)$)"


def strings(values: Iterable[str | None]) -> pa.Array:
    return pa.array(values, pa.string(), from_pandas=False)  # left to guess, Arrow imports pandas


def from_objects(values: list[object]) -> pa.Array:
    """Python values of any types as strings, whole numbers digit for digit."""
    for kind in (pa.string(), pa.int64()):
        with suppress(pa.ArrowException, UnicodeError, OverflowError, TypeError):
            if kind == pa.string() or set(map(type, values)) <= {int, type(None)}:
                return pa.array(values, kind, from_pandas=False).cast(pa.string())
    return strings([spell(value) for value in values])


def spell(value: object) -> str | None:
    while isinstance(value, dict) and len(value) == 1 and next(iter(value)) in ("$date", "$numberLong", "$oid"):
        (value,) = value.values()  # MongoDB's export
    if value is None or value != value:
        return None
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    if isinstance(value, bool | list | dict):
        value = json.dumps(value, ensure_ascii=False, default=str)
    # Half of an emoji's surrogate pair becomes U+FFFD.
    return str(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def as_strings(column: pa.Array) -> pa.Array:
    """Any column as strings, with null for the empty ones."""
    if pa.types.is_floating(column.type) or pa.types.is_nested(column.type):
        column = from_objects(column.to_pylist())
    column = column.cast(pa.string())
    empty = pc.equal(pc.binary_length(column), 0)
    return pc.if_else(empty, NULL, column) if empty.true_count else column


def repair(column: pa.Array, rows: pa.Array, change: Callable[[pa.Array], pa.Array]) -> pa.Array:
    if not rows.true_count:
        return column
    rows = rows.fill_null(False)
    return pc.replace_with_mask(column, rows, change(column.filter(rows)))


def starts_with(column: pa.Array, prefix: str) -> pa.Array:
    """False for a null. Arrow's own is slow, so it sees only the rows whose first byte fits."""
    _, offsets, data = column.buffers()
    starts = np.frombuffer(offsets, np.int32, len(column), 4 * column.offset)
    fits = np.frombuffer(data or b"\0", np.uint8).take(starts, mode="clip") == ord(prefix[0])
    rows = np.flatnonzero(fits)
    fits[rows] = pc.starts_with(column.take(store.arrow(rows)), prefix).fill_null(False).to_numpy(zero_copy_only=False)
    return store.arrow(fits)


def trimmed(column: pa.Array) -> pa.Array:
    return as_strings(pc.utf8_trim_whitespace(column)) if column.null_count < len(column) else column


def clean_ids(ids: pa.Array) -> tuple[pa.Array, bool]:
    """The ids, null where a spreadsheet or a float rounded them, and whether any was rounded."""
    odd = pc.invert(pc.ascii_is_decimal(ids))
    if not odd.true_count:
        return ids, False
    ids = repair(ids, odd, lambda some: pc.replace_substring_regex(trimmed(some), _WRAPPED_ID, r"\1"))
    rounded = pc.match_substring_regex(ids, r"^\d([.,]\d+)?[eE]\+\d+$|^\d\.\d+[eE]\d\d$").fill_null(False)
    return pc.if_else(rounded, NULL, ids), bool(rounded.true_count)


_WRAPPED_ID = r"""^(?:'|="|")?(\d+)(?:\.0+|"|')?$"""


def is_set(flags: pa.Array) -> pa.Array:
    unset = strings(["false", "f", "no", "n", "0", "0.0", "na", "nan", "none", "null", "nat", "n/a", "", None])
    return pc.invert(pc.is_in(pc.ascii_lower(pc.ascii_trim_whitespace(flags)), unset))


def restore_retweets(text: pa.Array, original: pa.Array) -> pa.Array:
    """Twitter cuts a retweet short; put the whole original after its `RT @name: `."""
    prefix = pc.struct_field(pc.extract_regex(text, r"^(?P<prefix>RT @\w+: )"), 0)
    return pc.coalesce(pc.binary_join_element_wise(prefix, original, ""), text)


def unguard(column: pa.Array) -> pa.Array:
    rows = pc.match_substring_regex(column, f"^'{NEEDS_GUARD}")
    return repair(column, rows, lambda some: pc.utf8_slice_codeunits(some, 1))


def clean_text(text: pa.Array, source: Source) -> pa.Array:
    if pc.match_substring_regex(text.filter(starts_with(text, "b")), "^b['\"]").true_count:
        text = repair(text, pc.match_substring_regex(text, "^b['\"]"), _from_bytes_reprs)
    if source.escaped_line_breaks:
        text = pc.replace_substring(text, r"\n", "\n")
    if source.markup == "html":
        text = pc.replace_substring_regex(text, r"</p>\s*<p\b[^<>]*>", "\n\n")
        text = pc.replace_substring_regex(pc.replace_substring_regex(text, r"<br ?/?>", "\n"), r"</?[a-z][^<>]*>", "")
    if source.markup != "none":
        text = unescape(text)
    return as_strings(text)


_BYTES_REPR = re.compile(r"""b(['"])((?:(?!\1)[ -\[\]-~]|\\[\\'"nrt]|\\x[0-9a-f]{2})*+)\1""")


def _from_bytes_reprs(texts: pa.Array) -> pa.Array:
    return strings([_from_bytes_repr(text) for text in texts.to_pylist()])


def _from_bytes_repr(text: str) -> str:
    """A script that saves `text.encode()` to CSV writes b'caf\\xc3\\xa9'."""
    found = _BYTES_REPR.fullmatch(text)
    return codecs.decode(found[2], "unicode_escape").encode("latin-1").decode(errors="replace") if found else text
