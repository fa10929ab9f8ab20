"""Posts inside JSON records: the envelopes around them, and their fields by dotted path."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from types import GenericAlias
from typing import Any, TypedDict, cast

from sentimill.pipeline.read.sources import ENVELOPES

Record = dict[str, Any]
_LAYERS = 3  # of envelopes
_ORIGINALS = ("includes.tweets.id", "includes.tweets.text", "includes.tweets.note_tweet.text")


@dataclass(frozen=True)
class Unwrapper:
    envelopes: tuple[str, ...]
    text_keys: frozenset[str]

    def is_post(self, record: Record) -> bool:
        """Quickly, for most records; `posts` decides the others."""
        return (type(record.get("text")) is str and "text" in self.text_keys) or _has_text(record, self.text_keys)

    def wraps(self, record: Record) -> bool:
        return any(_holds_records(record.get(key)) for key in self.envelopes)

    def posts(self, value: Any, layers: int = _LAYERS) -> Iterator[Any]:
        """The records inside a value; the value itself if it is no envelope."""
        if isinstance(value, list) and layers:
            for item in value:
                yield from self.posts(item, layers - 1 if isinstance(item, list) else layers)
        elif not isinstance(value, dict) or not layers or _has_text(value, self.text_keys | {"text"}):
            yield value
        elif rows := _frame_rows(value):
            yield from rows
        elif inner := [value[key] for key in self.envelopes if _holds_records(value.get(key))]:
            originals = {
                tweet.get("id"): tweet
                for tweet in _objects(_step(value.get("includes"), "tweets"))
                if isinstance(tweet.get("id"), str)
            }
            for post in (post for item in inner for post in self.posts(item, layers - 1)):
                # A v2 page keeps the retweeted posts apart from the retweets.
                for reference in _objects(_step(post, "referenced_tweets")) if originals else ():
                    reference |= originals.get(str(reference.get("id")), {})
                yield post
        else:
            yield value


def _has_text(record: Record, keys: Iterable[str]) -> bool:
    for key in keys:  # noqa: SIM110 (runs for every record)
        if type(record.get(key)) is str:
            return True
    return False


def _holds_records(value: Any) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and bool(value) and isinstance(value[0], dict))


def _objects(value: Any) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _frame_rows(record: Record) -> list[Record]:
    """A whole table in one object, in the layouts of pandas' to_json and to_dict."""
    names, data, values = record.get("columns"), record.get("data"), list(record.values())
    if isinstance(names, list) and isinstance(data, list):
        return [dict(zip(map(str, names), row, strict=False)) for row in data if isinstance(row, list)]
    if values and all(isinstance(value, dict) for value in values):
        if all(key.isdigit() for key in record):
            return values
        if all(key.isdigit() for value in values for key in value):
            return [{name: column.get(row) for name, column in record.items()} for row in values[0]]
    if values and all(
        isinstance(value, list) and len(value) == len(values[0]) and not _objects(value) for value in values
    ):
        return [dict(zip(record, row, strict=True)) for row in zip(*values, strict=True)]
    return []


def find_envelopes(values: Sequence[Any], is_text: Callable[[str], bool]) -> tuple[str, ...]:
    """The keys under which these records keep their posts."""

    def search(value: Any, layers: int) -> Iterator[str]:
        for record in _objects(value if isinstance(value, list) else [value])[:20]:
            if any(is_text(key) and isinstance(item, str) for key, item in record.items()):
                yield ""
            elif layers:
                # What has an id is itself a post or a user, and `commit` and `record` are parts of a Bluesky post.
                anonymous = record.keys().isdisjoint(("id", "id_str", "did", "cid"))
                for key, item in record.items():
                    if _holds_records(item) and (key in ENVELOPES or (anonymous and key not in _NEVER)):
                        inner = list(search(item, layers - 1))
                        yield from [key, *inner] if inner or key in ENVELOPES else ()

    found = (key for value in values for key in search(value, _LAYERS) if key)
    return tuple(dict.fromkeys(["data", *found]))


_NEVER = ("includes", "errors", "reply", "reason", "warning", "info", "disconnect", "meta", "metadata", "like")


def flatten(record: Record, prefix: str = "", levels: int = 4) -> Record:
    """Every dotted path of a record, to learn what a file has."""
    flat: Record = {}
    for key, value in record.items():
        key = key.encode(errors="replace").decode()
        if isinstance(value, list) and value and levels and key in ("referenced_tweets", "langs"):
            value = {str(_step(item, "type") or 0): item for item in reversed(value)}
        if isinstance(value, dict) and value and levels:
            flat |= flatten(value, f"{prefix}{key}.", levels - 1)
            value = None
        flat[prefix + key] = value
    return flat


def _step(value: Any, key: str) -> Any:
    if isinstance(value, dict):
        return value.get(key)
    if isinstance(value, list) and value:
        return value[0] if key == "0" else next((item for item in _objects(value) if item.get("type") == key), None)
    return None


def extract(records: Sequence[Record], paths: Iterable[str]) -> dict[str, list[Any]]:
    """The values at each path that some record has. A key that holds dots itself counts too."""
    present = set().union(*records)
    columns: dict[str, list[Any]] = {}

    def column(path: str) -> list[Any]:
        if path not in columns:
            parent, _, key = path.rpartition(".")
            if path in present or not parent:
                columns[path] = [record.get(path) for record in records]
            else:
                columns[path] = [_step(value, key) if value else None for value in column(parent)]
        return columns[path]

    return {path: column(path) for path in paths if path in present or path.partition(".")[0] in present}


def record_type(paths: Sequence[str], envelopes: Sequence[str]) -> Any:
    """A type for which msgspec builds only these paths and skips the rest, which is most of a tweet."""
    fields = _fields(paths) | dict.fromkeys(("id", "text"), Any)
    kind = _typed(fields)
    for _ in range(_LAYERS):
        inner = dict.fromkeys(envelopes, _one_or_many(kind) | str)
        outer = _fields(_ORIGINALS) | fields | inner | {"columns": None}  # a data frame is read whole
        kind = _typed(outer)
    return kind


def _typed(fields: dict[str, Any]) -> Any:
    return cast(Any, TypedDict)("Fields", fields, total=False)


def _one_or_many(kind: Any) -> Any:
    return kind | GenericAlias(list, kind) | None


def _fields(paths: Iterable[str]) -> dict[str, Any]:
    below: dict[str, list[str]] = {}
    for path in paths:
        key, _, rest = path.partition(".")
        below.setdefault(key, []).append(rest)
        below.setdefault(path, [""])
    fields: dict[str, Any] = {}
    for key, rests in below.items():
        if "" in rests or "0" in rests:
            fields[key] = Any
            continue
        # In a list, the next step is an item's type.
        items = [*rests, "type", *(rest.partition(".")[2] for rest in rests if "." in rest)]
        fields[key] = _one_or_many(_typed(_fields(items)))
    return fields
