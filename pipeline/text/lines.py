"""Many short strings in one buffer, so that a rule can run over all of them in one call."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sentimill.pipeline.machine import PADDING, U64, WIDTH, between, copy, doubled, kernel, trailing_zeros
from sentimill.pipeline.store import Array
from sentimill.pipeline.text.hashing import hash_span

NEWLINE = 10
# Traits of a line, by which rules skip the many that they would not change.
NOT_LETTERS, NON_ASCII, STRETCHED = 1, 2, 4


@dataclass(frozen=True)
class Lines:
    data: Array  # uint8, padded
    starts: Array
    ends: Array
    hashes: Array
    traits: Array  # may claim too much, never too little

    @classmethod
    def of(cls, strings: Sequence[str]) -> "Lines":
        return cls.parse("\n".join([*strings, ""]).encode(), len(strings))

    @classmethod
    def parse(cls, text: bytes, count: int) -> "Lines":
        """From `count` strings with a newline after each."""
        data = np.frombuffer(bytearray(text + bytes(PADDING)), np.uint8)
        columns = [np.empty(count, dtype) for dtype in (np.int64, np.int64, np.uint64, np.uint8)]
        _index(data, *columns)
        return cls(data, *columns)

    def having(self, traits: int) -> Array:
        return (self.traits & traits != 0).nonzero()[0]

    def take(self, which: Array) -> bytes:
        return join(self.data, self.starts[which], self.ends[which])

    def replaced(self, which: Array, text: bytes) -> "Lines":
        """With the lines of `text` in place of those at `which`."""
        new = Lines.parse(text, len(which))
        starts, ends, hashes, traits = self.starts.copy(), self.ends.copy(), self.hashes.copy(), self.traits.copy()
        starts[which], ends[which] = new.starts + len(self.data), new.ends + len(self.data)
        hashes[which], traits[which] = new.hashes, new.traits
        return Lines(np.concatenate((self.data, new.data)), starts, ends, hashes, traits)

    def edited(self, which: Array, kinds: Array, kept: Array, runs_to: int = 0) -> "Lines":
        """Keep the bytes that `kept[kind, byte]` allows, then cut runs of over two ASCII characters to `runs_to`."""
        if not len(which):
            return self
        lines = Lines(self.data.copy(), self.starts, self.ends.copy(), self.hashes.copy(), self.traits)
        _edit(lines.data, lines.starts, lines.ends, lines.hashes, which, kinds, kept, runs_to)
        return lines


def join(data: Array, starts: Array, ends: Array) -> bytes:
    """The spans, each with a newline after it."""
    size = int((ends - starts).sum()) + len(starts)
    joined = np.empty(size + PADDING, np.uint8)
    _join(data, starts, ends, joined)
    return joined[:size].tobytes()


@kernel
def _index(data: Array, starts: Array, ends: Array, hashes: Array, traits: Array) -> None:
    start = 0
    for line in range(len(hashes)):
        end, size, found = start, WIDTH, 0
        while size == WIDTH:
            size = trailing_zeros(between(data, end, NEWLINE, NEWLINE) | 1 << WIDTH)
            inside = (1 << size) - 1
            found |= NOT_LETTERS * (~between(data, end, 97, 122) & inside != 0)
            found |= NON_ASCII * (between(data, end, 128, 255) & inside != 0)
            found |= STRETCHED * (doubled(data, end) & doubled(data, end + 1) & inside != 0)
            end += size
        starts[line], ends[line], hashes[line], traits[line] = start, end, hash_span(data, start, end, U64(0)), found
        start = end + 1


@kernel
def _join(data: Array, starts: Array, ends: Array, joined: Array) -> None:
    size = 0
    for span in range(len(starts)):
        for at in range(0, ends[span] - starts[span], WIDTH):
            copy(data, starts[span] + at, joined, size + at)
        size += ends[span] - starts[span] + 1
        joined[size - 1] = NEWLINE


@kernel
def _edit(
    data: Array, starts: Array, ends: Array, hashes: Array, which: Array, kinds: Array, kept: Array, runs_to: int
) -> None:
    for at in range(len(which)):
        line = U64(which[at])
        end, last, run = starts[line], NEWLINE, 0
        for place in range(starts[line], ends[line]):
            byte = data[U64(place)]
            if kept[kinds[line], byte]:
                run = run * (byte == last) + 1
                last = byte
                if run > 2 and runs_to and byte < 0x80:
                    end -= 2 - runs_to if run == 3 else 0
                else:
                    data[U64(end)] = byte
                    end += 1
        ends[line], hashes[line] = end, hash_span(data, starts[line], end, U64(0))
