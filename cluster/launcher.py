"""The client's handle on the process that forks local workers (see supervisor.py).

Dask's nannies would import the user's script again in each worker, and our libraries once for each.
This module imports little, so that the command line can start the supervisor before its own imports.
"""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from sentimill.cluster.tuning import KEEP_MEMORY, ONE_THREAD

RESTARTS = 3

_early: list["Launcher"] = []


class Launcher:
    """Starts importing `preload` at once, and starts workers when told where the scheduler is."""

    def __init__(self, preload: Sequence[str]) -> None:
        self._preload = preload
        self._lock = threading.Lock()
        self._ordered = self._stopped = False
        self.failed = threading.Event()
        self._process = self._spawn()

    def start(self, order: Mapping[str, object]) -> None:
        self._ordered = True
        threading.Thread(target=self._keep_running, args=(json.dumps(order),), daemon=True).start()

    def stop(self) -> None:
        """Returns once every worker is gone."""
        with self._lock:
            self._stopped = True
            if not self._ordered:
                self._process.kill()
            self._hang_up()
        self._process.wait()

    def _spawn(self) -> "subprocess.Popen[bytes]":
        path = os.pathsep.join(map(os.path.abspath, sys.path))
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "sentimill.cluster.supervisor", *self._preload],
            stdin=subprocess.PIPE,
            bufsize=0,
            env={**KEEP_MEMORY, **os.environ, **ONE_THREAD, "PYTHONPATH": path},
            start_new_session=True,  # Ctrl-C is for the client, which then stops the workers
        )

    def _hang_up(self) -> None:
        assert self._process.stdin
        with suppress(OSError, ValueError), self._process.stdin as pipe:
            pipe.write(b"\n")  # closing is not enough if the user's code has forked, and a child holds the pipe

    def _keep_running(self, order: str) -> None:
        for attempt in range(1 + RESTARTS):
            with self._lock:
                if self._stopped:
                    return
                if attempt:
                    self._hang_up()
                    self._process = self._spawn()
                assert self._process.stdin
                with suppress(OSError):
                    self._process.stdin.write(order.encode() + b"\n")
            if self._process.wait() >= 0:  # not killed: it gave up, or was stopped
                break
        self.failed.set()


@contextmanager
def head_start(preload: Sequence[str] = ()) -> Iterator[None]:
    """Let workers import `preload` while this process does its own imports. The next local cluster takes them over."""
    launcher = Launcher(preload)
    _early.append(launcher)
    try:
        yield
    finally:
        _early.clear()
        launcher.stop()


def take_launcher(preload: Sequence[str]) -> Launcher:
    return _early.pop() if _early else Launcher(preload)


def cancel_head_start() -> None:
    while _early:
        _early.pop().stop()
