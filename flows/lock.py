"""One run at a time in a run folder, on any store.

Object stores have no locks, so each run writes a claim of its own, then reads the others'. Of two that race, at least
one sees the other. A run rewrites its claim as it goes: one that stops changing is a dead run's. No clocks need agree.
"""

import logging
import os
import socket
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import msgspec
import psutil

from sentimill.pipeline import store
from sentimill.pipeline.errors import InputError

FOLDER = ".work/lock"
BEAT_SECONDS = 1.0
STALE_SECONDS = 20.0


class Claim(msgspec.Struct, frozen=True):
    host: str
    namespace: str  # containers may share a host's name, but not its process ids
    pid: int
    started: float
    held: bool = False
    beat: int = 0

    @classmethod
    def of_this_process(cls) -> "Claim":
        namespace = ""
        with suppress(OSError):
            namespace = os.readlink("/proc/self/ns/pid")
        return cls(socket.gethostname(), namespace, os.getpid(), psutil.Process().create_time())

    def alive(self) -> bool | None:
        """None if only watching the claim can tell."""
        here = Claim.of_this_process()
        if (self.host, self.namespace) != (here.host, here.namespace):
            return None
        try:
            process = psutil.Process(self.pid)
            if process.status() == psutil.STATUS_ZOMBIE:
                return False
            return True if abs(process.create_time() - self.started) < 1 else None
        except psutil.NoSuchProcess:
            return False
        except psutil.AccessDenied:
            return None


class Lock:
    def __init__(self, run: str) -> None:
        self._folder = f"{run}/{FOLDER}"
        self._name = f"{uuid.uuid4().hex}.json"
        self._url = f"{self._folder}/{self._name}"
        self._claim = Claim.of_this_process()
        self._released = threading.Event()
        self._lost = False
        self._heart = threading.Thread(target=self._beat, daemon=True)

    def confirm(self) -> None:
        """Call before publishing: a run that was suspended for long may have been taken for dead."""
        if self._lost or not store.exists(self._url):
            raise InputError("Another run took this folder over while this one was stalled. Run again when it is done.")

    def _acquire(self) -> None:
        store.write_json(self._url, self._claim)
        self._heart.start()
        for name in _claims(self._folder):
            if name != self._name:
                _outlast(f"{self._folder}/{name}", precedence=self._name < name)
        self._claim = msgspec.structs.replace(self._claim, held=True)
        store.write_json(self._url, self._claim)

    def _beat(self) -> None:
        beat = 0
        while not self._released.wait(BEAT_SECONDS):
            beat += 1
            with suppress(Exception):  # a store that fails will fail the run itself, with a better message
                if not store.exists(self._url):
                    self._lost = True
                    return
                store.write_json(self._url, msgspec.structs.replace(self._claim, beat=beat))

    def _release(self) -> None:
        self._released.set()
        if self._heart.is_alive():
            self._heart.join()
        with suppress(Exception):  # a claim left behind is a dead run's
            store.remove(self._url)


@contextmanager
def lock(run: str) -> Iterator[Lock]:
    """Hold the run folder, or raise InputError if a live run does."""
    held = Lock(run)
    try:
        held._acquire()
        yield held
    finally:
        held._release()


def refuse_if_locked(run: str) -> None:
    """Like taking the lock and dropping it, but it writes nothing, so it works on a full disk."""
    for name in _claims(f"{run}/{FOLDER}"):
        _outlast(f"{run}/{FOLDER}/{name}", precedence=False)


def _claims(folder: str) -> list[str]:
    return [name for name in store.names(folder) if name.endswith(".json")]


def _outlast(url: str, precedence: bool) -> None:
    """Return once another's claim is withdrawn or dead. With `precedence`, a rival that is still asking gives way."""
    seen, since, told = _read(url), time.monotonic(), False
    while claim := _read(url):
        alive = claim.alive()
        if alive is None and claim != seen:
            alive, seen, since = True, claim, time.monotonic()
        waited = time.monotonic() - since
        if alive and (claim.held or not precedence or waited > STALE_SECONDS):
            raise InputError(
                f"Another run is writing to this folder (process {claim.pid} on {claim.host}). "
                "Wait for it, stop it, or give another --out."
            )
        if alive is False or waited > STALE_SECONDS:
            store.remove(url)
            return
        if waited > 2 * BEAT_SECONDS and not told:
            told = True
            logging.getLogger("sentimill").warning(
                "A run on %s left a lock here; waiting up to %g seconds to be sure that it is dead.",
                claim.host,
                STALE_SECONDS,
            )
        time.sleep(BEAT_SECONDS / 5)


def _read(url: str) -> Claim | None:
    # An empty claim is what a power cut leaves.
    with suppress(FileNotFoundError, msgspec.DecodeError):
        return msgspec.json.decode(store.read_bytes(url), type=Claim)
    return None
