"""A preload for the scheduler's Pod: `kubectl port-forward` arrives on the Pod's loopback, so listen there too."""

from distributed import Scheduler


async def dask_setup(scheduler: Scheduler) -> None:
    await scheduler.listen(f"tcp://127.0.0.1:{scheduler.port}", **scheduler.security.get_listen_args("scheduler"))
