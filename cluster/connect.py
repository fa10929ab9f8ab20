"""The one way in which a flow gets its client."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

import fsspec
from distributed import Client, performance_report

from sentimill.cluster.errors import ClusterError
from sentimill.cluster.launcher import cancel_head_start
from sentimill.cluster.local import local_client
from sentimill.cluster.remote import await_worker, remote_client
from sentimill.cluster.settings import ClusterSettings


@contextmanager
def connect(
    client: Client | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    *,
    small: bool = False,
    settings: ClusterSettings | None = None,
    preload: Sequence[str] = (),
) -> Iterator[Client]:
    """Use `client`, or join `scheduler`, or start `workers` here; close only what was opened.

    With none of the three, use Dask's current client if there is one, or else start as many workers as fit:
    threads if the work is `small`. Worker processes import the modules in `preload` before they fork.
    The client has at least one worker, and is Dask's current client inside the block.
    """
    settings = settings or ClusterSettings()
    choices = sum(choice is not None for choice in (client, workers, scheduler))
    if choices > 1:
        raise ClusterError("Give only one of --workers, --scheduler and a client: each says where the work runs.")
    if not choices:
        with suppress(ValueError):
            client = Client.current()
    with ExitStack() as stack:
        if client is None and scheduler is None:
            client = stack.enter_context(local_client(workers, settings, small=small, preload=preload))
            print(f"Dashboard: {client.dashboard_link}", file=sys.stderr)
        else:
            cancel_head_start()
            if client is None:
                client = stack.enter_context(remote_client(str(scheduler), settings))
            _check_usable(client)
            await_worker(client, settings.worker_seconds)
        stack.enter_context(client.as_current())
        if settings.performance_report:
            _check_writable(settings.performance_report)
            stack.enter_context(performance_report(settings.performance_report))
        yield client


def _check_usable(client: Client) -> None:
    if client.asynchronous or client.status != "running":
        raise ClusterError("The client is closed or asynchronous: give a running, blocking Client, or none.")


def _check_writable(url: str) -> None:
    """Dask would find out only after the run."""
    try:
        with fsspec.open(url, "wb"):
            pass
    except OSError as error:
        raise ClusterError(f"Cannot write cluster.performance_report: {error}. Name another file.") from None
