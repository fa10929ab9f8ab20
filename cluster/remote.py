"""A client of a scheduler that someone else started."""

import os
import re
import ssl
import sys
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from distributed import Client, Security
from distributed.client import ClosedClientError
from distributed.comm import CommClosedError

from sentimill.cluster.errors import ClusterError
from sentimill.cluster.keys import key_file
from sentimill.cluster.settings import ClusterSettings


class _TidyClient(Client):
    """Closes itself when it cannot connect.

    Dask leaves that to the garbage collector, which may strike while the next client holds the lock that closing
    needs. The process would then hang for good.
    """

    def start(self, **options: Any) -> None:
        try:
            super().start(**options)
        except BaseException:
            self.close()
            raise


@contextmanager
def remote_client(address: str, settings: ClusterSettings) -> Iterator[Client]:
    security = _security(address, settings)
    try:
        client = _TidyClient(address, security=security, timeout=settings.connect_seconds, set_as_default=False)
    except ssl.SSLError as error:
        raise ClusterError(f"TLS failed with {address}: {error}. Check cluster.tls_ca, tls_cert and tls_key.") from None
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise ClusterError(
            f"Cannot reach a Dask scheduler at {address}: {error.__cause__ or error}. "
            "Give the address that it printed, such as tcp://HOST:8786; "
            "for tls://, unless it is your `sentimill cluster local`, also set cluster.tls_ca, tls_cert and tls_key."
        ) from None
    with client:
        try:
            yield client
        except (CancelledError, CommClosedError, ClosedClientError) as error:
            raise ConnectionError(
                f"The scheduler at {address} went away, or dropped our tasks. Run the same command again: it resumes."
            ) from error


def await_worker(client: Client, seconds: float) -> None:
    """An autoscaled cluster may have no worker until it has a task, so wait with one."""
    if client.nthreads():
        return
    print("Waiting for the scheduler's first worker.", file=sys.stderr)
    task = client.submit(os.getpid, pure=False)
    try:
        task.result(timeout=seconds)
    except TimeoutError:
        task.cancel()
        raise ClusterError(
            f"The scheduler had no worker for {seconds:g} seconds. Start one with `dask worker ADDRESS`, "
            "or raise cluster.worker_seconds."
        ) from None


def _security(address: str, settings: ClusterSettings) -> Security | None:
    """None leaves it to Dask's own configuration."""
    files = {"tls_ca": settings.tls_ca, "tls_cert": settings.tls_cert, "tls_key": settings.tls_key}
    if not any(files.values()):
        here = re.fullmatch(r"tls://(?:127\.0\.0\.1|localhost):(\d+)", address)
        if here and (key := key_file(int(here[1]))).is_file():  # `sentimill cluster local`
            return Security(tls_ca_file=str(key), tls_client_cert=str(key), require_encryption=True)
        return None
    if not (settings.tls_ca and settings.tls_cert):
        raise ClusterError("TLS needs both cluster.tls_ca and cluster.tls_cert, and usually cluster.tls_key.")
    for name, path in files.items():
        if path and not os.path.isfile(path):
            raise ClusterError(f"cluster.{name} names {path}, which is not a file.")
    if not address.startswith("tls://"):
        raise ClusterError(f"TLS files are set, but {address} would not be encrypted: write it as tls://HOST:PORT.")
    return Security(
        tls_ca_file=settings.tls_ca,
        tls_client_cert=settings.tls_cert,
        tls_client_key=settings.tls_key,
        require_encryption=True,
    )
