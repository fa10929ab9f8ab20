"""A cluster on this machine, listening on loopback only."""

import logging
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module
from tempfile import TemporaryDirectory

import dask
from dask.system import CPU_COUNT
from dask.utils import format_bytes
from distributed import Client, LocalCluster, Scheduler, SchedulerPlugin, Security
from distributed.system import MEMORY_LIMIT
from threadpoolctl import threadpool_limits

from sentimill.cluster.dashboard import DashboardOnDemand
from sentimill.cluster.errors import ClusterError
from sentimill.cluster.keys import Key, throwaway_key
from sentimill.cluster.launcher import cancel_head_start, take_launcher
from sentimill.cluster.settings import ClusterSettings
from sentimill.cluster.tuning import DASK_CONFIG, LEAST_MEMORY_PER_WORKER, MEMORY_PER_WORKER

LOOPBACK = "127.0.0.1"

# Dask holds messages back for up to 10 ms, to send them together. On loopback that only delays each stage.
BATCH_SECONDS = 0.001

NAME = "sentimill-local"


def is_ours(client: Client) -> bool:
    """Whether `local_client` made it, so that its workers have this process's code, disk and environment."""
    return getattr(client.cluster, "name", None) == NAME


def worker_count(asked: int | None, cpus: int = CPU_COUNT, memory: int = MEMORY_LIMIT) -> int:
    """One worker for each CPU that memory allows. Dask's two figures honour affinity and container limits."""
    if asked is None:
        return max(1, min(cpus, memory // MEMORY_PER_WORKER))
    most = max(1, memory // LEAST_MEMORY_PER_WORKER)
    if not 1 <= asked <= most:
        raise ClusterError(
            f"Cannot start {asked} workers with {format_bytes(memory)} of memory: give --workers from 1 to {most}, "
            f"or leave it out for {worker_count(None, cpus, memory)}."
        )
    return asked


@contextmanager
def local_client(
    workers: int | None,
    settings: ClusterSettings,
    *,
    small: bool = False,
    preload: Sequence[str] = (),
    port: int = 0,
    keyless: bool = False,
) -> Iterator[Client]:
    """Single-threaded worker processes or, for small work with no number asked for, threads in this process.

    Only this process and its workers can join, unless it is `keyless`, or they are given `client.security`.
    """
    key = None if keyless else throwaway_key()
    count = worker_count(workers)
    threaded = small and workers is None
    config = _config(settings)
    with ExitStack() as stack:
        if threaded:
            cancel_head_start()
        else:
            scratch = stack.enter_context(TemporaryDirectory(prefix="sentimill-", ignore_cleanup_errors=True))
            launcher = take_launcher(preload)
            stack.callback(launcher.stop)
        for module in preload:  # the scheduler will need them too, and has nothing else to do yet
            import_module(module)
        if threaded:
            stack.enter_context(threadpool_limits(1, "blas"))  # as in a worker process; on a busy machine they spin
        stack.enter_context(dask.config.set(config))
        stack.enter_context(_quiet())
        arrivals = _Arrivals(count)
        cluster = stack.enter_context(_cluster(count if threaded else 0, port, key, settings, arrivals))
        if not threaded:
            launcher.start(_order(cluster.scheduler_address, count, key, config, scratch))
        client = stack.enter_context(Client(cluster, set_as_default=False))
        assert client.scheduler_comm is not None
        client.scheduler_comm.interval = BATCH_SECONDS
        if not threaded:
            stack.callback(launcher.stop)  # first, too: a scheduler would wait for its workers to close politely
            while not arrivals.complete.wait(0.1):
                if launcher.failed.is_set():
                    raise RuntimeError("The local workers could not start; their messages are above.")
        try:
            yield client
        except KeyboardInterrupt:
            for worker in cluster.workers.values():  # threads cannot be killed, so stop waiting for them
                cluster.sync(worker.close, timeout=1)
            raise


def _order(scheduler: str, workers: int, key: Key | None, config: dict[str, object], scratch: str) -> dict[str, object]:
    """What the supervisor needs to start the workers."""
    options = {"host": LOOPBACK, "nthreads": 1, "memory_limit": MEMORY_LIMIT // workers}
    options |= {"dashboard": False, "dashboard_address": f"{LOOPBACK}:0", "security": key}
    return {"scheduler": scheduler, "workers": workers, "options": options, "config": config, "scratch": scratch}


def _config(settings: ClusterSettings) -> dict[str, object]:
    return DASK_CONFIG | {
        "distributed.worker.profile.enabled": settings.performance_report is not None,
        "distributed.scheduler.no-workers-timeout": "120s",
        "distributed.admin.tick.interval": "500ms",
        "distributed.admin.system-monitor.gil.enabled": False,
        "distributed.diagnostics.nvml": False,
        "distributed.worker.http.routes": [],
    }


def _cluster(
    threads: int, port: int, key: Key | None, settings: ClusterSettings, plugin: SchedulerPlugin
) -> LocalCluster:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"Port \d+ is already in use")
        try:
            return LocalCluster(
                name=NAME,
                n_workers=min(threads, 1),
                threads_per_worker=max(threads, 1),
                processes=False,
                host=LOOPBACK,
                protocol="tls://" if key else "tcp://",  # with the in-process one, HTTP listens on every interface
                security=Security(**key) if key else None,
                scheduler_port=port,
                dashboard_address=f"{LOOPBACK}:{settings.dashboard_port}",
                scheduler_kwargs={"dashboard": False, "plugins": [plugin]},
                silence_logs=False,
            )
        except RuntimeError as error:
            if port and isinstance(error.__cause__, OSError | RuntimeError):
                raise ClusterError(f"Cannot listen on port {port}: give another --port, or 0 for any.") from error
            raise


@contextmanager
def _quiet() -> Iterator[None]:
    """A task's failure is raised on the client, so Dask's own account of it is noise."""
    loggers = [logging.getLogger(name) for name in ("distributed", "bokeh")]
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)


class _Arrivals(SchedulerPlugin):
    """Tells when all workers have joined; `Client.wait_for_workers` only looks ten times a second."""

    def __init__(self, expected: int) -> None:
        self._expected = expected
        self.complete = threading.Event()

    async def start(self, scheduler: Scheduler) -> None:
        DashboardOnDemand(scheduler)

    def add_worker(self, scheduler: Scheduler, worker: str) -> None:
        scheduler.stream_comms[worker].interval = BATCH_SECONDS
        if len(scheduler.workers) >= self._expected:
            self.complete.set()
