"""Many short strings in one buffer, so that a rule can run over all of them in one call."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sentimill.pipeline.store import Array
from sentimill.pipeline.text.hashing import NOT, PADDING, U64, hash_span, kernel

NEWLINE = 10


@dataclass(frozen=True)
class Lines:
    data: Array  # uint8: each string with a newline after it, then padding
    bounds: Array  # int64[n+1]
    hashes: Array  # uint64[n]

    @classmethod
    def of(cls, strings: Sequence[str]) -> "Lines":
        return cls.parse("\n".join([*strings, ""]).encode(), len(strings))

    @classmethod
    def parse(cls, text: bytes, count: int) -> "Lines":
        return cls._indexed(np.frombuffer(bytearray(text + bytes(PADDING)), np.uint8), count)

    @classmethod
    def _indexed(cls, data: Array, count: int) -> "Lines":
        lines = cls(data, np.zeros(count + 1, np.int64), np.empty(count, np.uint64))
        _index(data, lines.bounds, lines.hashes)
        return lines

    @property
    def lengths(self) -> Array:
        return self.bounds[1:] - self.bounds[:-1] - 1

    @property
    def text(self) -> Array:
        return self.data[: self.bounds[-1]]

    def take(self, which: Array) -> bytes:
        return join(self.data, self.bounds[which], self.bounds[which + 1] - 1)

    def edited(self, kinds: Array, kept: Array, runs_to: int = 0) -> "Lines":
        """Keep the bytes that `kept[kind, byte]` allows, then cut runs of over two ASCII characters to `runs_to`."""
        data = np.empty(len(self.data), np.uint8)
        _edit(self.data, self.bounds, kinds, kept, runs_to, data)
        return self._indexed(data, len(kinds))


def join(data: Array, starts: Array, ends: Array) -> bytes:
    """The spans, each with a newline after it."""
    joined = np.empty(int((ends - starts).sum()) + len(starts), np.uint8)
    _join(data, starts, ends, joined)
    return joined.tobytes()


def hash_words(words: Sequence[str]) -> Array:
    """The hashes that `Scanned.words` holds for these cleaned words."""
    hashes = Lines.of([word.removeprefix("not_") for word in words]).hashes
    hashes[[word.startswith("not_") for word in words]] ^= NOT
    return hashes.astype(np.uint32)


@kernel
def _index(data: Array, bounds: Array, hashes: Array) -> None:
    start = 0
    for line in range(len(hashes)):
        end = start
        while data[end] != NEWLINE:
            end += 1
        hashes[line] = hash_span(data, start, end, U64(0))
        bounds[line + 1] = start = end + 1


@kernel
def _join(data: Array, starts: Array, ends: Array, joined: Array) -> None:
    size = 0
    for span in range(len(starts)):
        for at in range(starts[span], ends[span]):
            joined[size] = data[at]
            size += 1
        joined[size] = NEWLINE
        size += 1


@kernel
def _edit(data: Array, bounds: Array, kinds: Array, kept: Array, runs_to: int, edited: Array) -> None:
    size = 0
    for line in range(len(kinds)):
        last, run = NEWLINE, 0
        for at in range(bounds[line], bounds[line + 1] - 1):
            byte = data[at]
            if not kept[kinds[line], byte]:
                continue
            run = run + 1 if byte == last else 1
            last = byte
            if run > 2 and runs_to and byte < 0x80:
                size -= 2 - runs_to if run == 3 else 0
                continue
            edited[size] = byte
            size += 1
        edited[size] = NEWLINE
        size += 1
