"""Time a command as a whole process tree. GNU time would miss Dask's workers and Spark's JVM."""

import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

SENTIMILL = str(Path(sys.executable).with_name("sentimill"))
SAMPLE_SECONDS = 0.1


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    gib: float  # the peak of the summed resident memory, which counts shared pages once for each process

    def __str__(self) -> str:
        return f"{self.wall:.2f} | {self.cpu:.1f} | {self.gib:.2f}"


def measure(command: Sequence[object], fresh: Path | None = None) -> Cost:
    """`fresh` is the command's output folder, removed first so that nothing is left from an earlier run."""
    if fresh:
        shutil.rmtree(fresh, ignore_errors=True)
    os.sync()  # or this command would share the cores with the writing and deleting of the last one's files
    cpu: dict[int, float] = {}
    memory, done = [0], threading.Event()

    def watch(root: psutil.Process) -> None:
        while not done.wait(SAMPLE_SECONDS):
            resident = 0
            with suppress(psutil.Error):
                for process in (root, *root.children(recursive=True)):
                    with suppress(psutil.Error):
                        resident += process.memory_info().rss
                        cpu[process.pid] = sum(process.cpu_times()[:2])
            memory.append(resident)

    with tempfile.TemporaryFile("w+") as log:
        reaped, started = _reaped_cpu(), time.perf_counter()
        child = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log)
        watcher = threading.Thread(target=watch, args=(psutil.Process(child.pid),))
        watcher.start()
        child.wait()
        wall = time.perf_counter() - started
        done.set()
        watcher.join()
        if child.returncode:
            log.seek(0)
            raise SystemExit(f"{command} failed:\n{log.read()[-3000:]}")
    # The kernel's account is exact, but lacks any process that was orphaned.
    return Cost(wall, max(_reaped_cpu() - reaped, sum(cpu.values())), max(memory) / 2**30)


def median(costs: Sequence[Cost]) -> Cost:
    return Cost(*(statistics.median(getattr(cost, name) for cost in costs) for name in ("wall", "cpu", "gib")))


def _reaped_cpu() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
