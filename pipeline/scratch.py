"""Files that only one task ever sees, kept in its memory. A small flow would spend most of its time on them."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

ROOM = 2**27  # bytes; what does not fit goes to the store as usual


@dataclass
class Scratch:
    folder: str
    room: int
    files: dict[str, Any] = field(default_factory=dict)


_current: ContextVar[Scratch | None] = ContextVar("scratch", default=None)


@contextmanager
def in_memory(folder: str) -> Iterator[None]:
    """Meanwhile this thread holds the arrays and bytes that it writes under `folder`, and reads any arrays once.

    They can be read and asked for by name, but not listed, moved or removed.
    """
    token = _current.set(Scratch(folder, ROOM))
    try:
        yield
    finally:
        _current.reset(token)


def held(url: str) -> Any:
    """None unless the file is in memory."""
    return scratch.files.get(url) if (scratch := _current.get()) else None


def takes(url: str, size: int) -> bool:
    """Whether a file about to be written is to be held instead. What was held under its name is dropped."""
    if not (scratch := _current.get()):
        return False
    scratch.files.pop(url, None)
    return url.startswith(f"{scratch.folder}/") and size <= scratch.room


def hold(url: str, content: object, size: int) -> None:
    if (scratch := _current.get()) and size <= scratch.room:
        scratch.files[url] = content
        scratch.room -= size
