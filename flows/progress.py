"""Named stages of a flow: a span on Dask's dashboard, and a line of progress on stderr."""

import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

from distributed import Client, Future, as_completed, span

BAR_WIDTH = 24
REDRAW_SECONDS = 0.1
TICK_SECONDS = 1
LOG_SECONDS = 10


class Stage:
    """A terminal or notebook gets one line, redrawn. A log file gets a line now and then, and one at the end."""

    def __init__(self, client: Client, name: str) -> None:
        self._client = client
        self._name = name
        self._note = ""
        self._done = self._total = self._width = 0
        self._started = self._shown = time.monotonic()
        self._drawing = threading.Lock()
        self._ended = threading.Event()
        self._live = sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel")

    def watch(self, futures: Iterable[Future[Any]]) -> None:
        """Wait for tasks, leaving their results on the workers. The first failure cancels the rest and is raised."""
        pending = set(futures)
        self._total += len(pending)
        self._show(force=self._live)
        try:
            for future in as_completed(pending, loop=self._client.loop, raise_errors=False):
                if future.status in ("error", "cancelled"):
                    future.result()
                pending.discard(future)  # so that a tree's leaves are freed as it is summed
                self._done += 1
                self._show()
        except BaseException:
            if self._client.status == "running":
                self._client.cancel(list(pending))
            raise

    def gather(self, futures: Iterable[Future[Any]]) -> list[Any]:
        """Watch tasks, then fetch their results, in order."""
        futures = list(futures)
        self.watch(futures)
        return self._client.gather(futures)

    def finish(self, result: Future[Any], steps: list[Future[Any]]) -> Any:
        """Watch tasks, and fetch only the `result`. `steps` is emptied: a task that is held keeps its memory."""
        self.watch(chain([result], (steps.pop() for _ in range(len(steps)))))
        return result.result()

    def note(self, text: str) -> None:
        """Set the words at the end of the stage's line, such as a round's counts."""
        self._note = text

    def _tick(self) -> None:
        """Keep the clock going through a long task, or a wait for workers."""
        while not self._ended.wait(TICK_SECONDS):
            self._show()

    def _show(self, force: bool = False) -> None:
        with self._drawing:
            due = time.monotonic() - self._shown >= (REDRAW_SECONDS if self._live else LOG_SECONDS)
            if (force or due) and not self._ended.is_set():
                self._draw()

    def _finish(self) -> None:
        with self._drawing:
            self._ended.set()
            self._draw(end="\n")

    def _draw(self, end: str = "") -> None:
        self._shown = now = time.monotonic()
        filled = BAR_WIDTH * self._done // max(self._total, 1)
        bar = f"[{'#' * filled:{BAR_WIDTH}}] " if self._live and not end else ""
        tasks = f"{self._done}/{self._total} tasks, " if self._total else ""
        # A note may be wider than the terminal, and a wrapped line cannot be redrawn: it replaces the bar at the end.
        note = "" if bar else self._note
        line = f"{self._name:<12} {bar}{tasks}{now - self._started:.1f} s  {note}".rstrip()
        if self._live:
            print(f"\r{line:{self._width}}", end=end, file=sys.stderr, flush=True)
            self._width = len(line)
        else:
            print(line, file=sys.stderr, flush=True)


@contextmanager
def stage(client: Client, name: str) -> Iterator[Stage]:
    """Tasks submitted inside the block belong to the span `name`."""
    current = Stage(client, name)
    threading.Thread(target=current._tick, daemon=True).start()
    try:
        with span(name):
            yield current
    except BaseException:
        current._note = "stopped"
        raise
    finally:
        current._finish()
