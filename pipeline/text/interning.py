"""Dense numbers for 64-bit hashes, in order of first sight."""

import numpy as np

from sentimill.pipeline.machine import AHEAD, U64, kernel, prefetch
from sentimill.pipeline.store import Array

_SLOT = np.dtype([("hash", np.uint64), ("taken", np.int64)])  # taken: the number plus one


class Interner:
    """An open-addressing table, at most half full. Equal hashes are taken for equal strings."""

    def __init__(self, room: int) -> None:
        self._slots = np.zeros(1 << (2 * room + 2).bit_length(), _SLOT)
        self.count = 0

    def intern(self, hashes: Array, numbers: Array) -> Array:
        """Fill `numbers`, and return the position of the first sight of each new hash."""
        firsts, known, done = np.empty(len(hashes), np.int64), self.count, 0
        while True:
            done, self.count = _intern(self._slots, hashes, numbers, firsts, done, known, self.count, True)
            if done == len(hashes):
                return firsts[: self.count - known]
            old, self._slots = self._slots, np.zeros(4 * len(self._slots), _SLOT)
            _move(old, self._slots)

    def find(self, hashes: Array) -> Array:
        """Each hash's number, or -1."""
        numbers = np.empty(len(hashes), np.int32)
        _intern(self._slots, hashes, numbers, np.empty(0, np.int64), 0, 0, 0, False)
        return numbers


@kernel
def _intern(
    slots: Array, hashes: Array, numbers: Array, firsts: Array, done: int, known: int, count: int, add: bool
) -> tuple[int, int]:
    mask = U64(len(slots) - 1)
    for at in range(done, len(hashes)):
        prefetch(slots, hashes[U64(min(at + AHEAD, len(hashes) - 1))] & mask)
        wanted = hashes[U64(at)]
        place = wanted & mask
        while slots[place].hash != wanted and slots[place].taken:
            place = (place + U64(1)) & mask
        slot = slots[place]
        if not slot.taken and add:
            if 2 * count >= len(slots):
                return at, count
            firsts[count - known] = at
            count += 1
            slot.hash, slot.taken = wanted, count
        numbers[U64(at)] = slot.taken - 1
    return len(hashes), count


@kernel
def _move(old: Array, slots: Array) -> None:
    mask = U64(len(slots) - 1)
    for at in range(len(old)):
        if old[at].taken:
            place = old[at].hash & mask
            while slots[place].taken:
                place = (place + U64(1)) & mask
            slots[place].hash, slots[place].taken = old[at].hash, old[at].taken
