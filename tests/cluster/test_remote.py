import time
import traceback

import pytest
from distributed import Client, LocalCluster, Security

from sentimill.cluster.connect import connect
from sentimill.cluster.errors import ClusterError
from sentimill.cluster.settings import ClusterSettings
from sentimill.flows.progress import stage

from .harness.processes import Program, free_ports, until

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}


def certificates(folder):
    folder.mkdir()
    trustme = pytest.importorskip("trustme")
    authority = trustme.CA()
    leaf = authority.issue_cert("127.0.0.1")
    files = {"tls_ca": authority.cert_pem, "tls_cert": leaf.cert_chain_pems[0], "tls_key": leaf.private_key_pem}
    for name, pem in files.items():
        pem.write_to_path(folder / name)
    return {name: str(folder / name) for name in files}


def test_a_scheduler_is_joined_by_address_and_left_running(client):
    with connect(scheduler=client.scheduler.address) as joined:
        assert joined is not client and joined.submit(abs, -2).result() == 2
    assert client.submit(abs, -3).result() == 3


def test_tls_admits_our_certificate_and_explains_anything_else(tmp_path):
    files, others = certificates(tmp_path / "ours"), certificates(tmp_path / "others")
    roles = {
        f"tls_{role}_{kind}": files[f"tls_{kind}"]
        for role in ("scheduler", "worker", "client")
        for kind in ("cert", "key")
    }
    security = Security(tls_ca_file=files["tls_ca"], require_encryption=True, **roles)
    with LocalCluster(n_workers=1, processes=False, security=security, silence_logs=50, **LOOPBACK) as cluster:
        address = cluster.scheduler_address
        with connect(scheduler=address, settings=ClusterSettings(**files)) as client:
            assert address.startswith("tls://") and client.submit(abs, -2).result() == 2
        for wrong in (others, {}, files | {"tls_key": others["tls_key"]}):
            settings = ClusterSettings(connect_seconds=1, **wrong)
            with pytest.raises(ClusterError, match="tls_ca"), connect(scheduler=address, settings=settings):
                pass


def test_tls_files_never_go_with_a_plain_address(client, tmp_path):
    settings = ClusterSettings(**certificates(tmp_path / "ours"))
    with (
        pytest.raises(ClusterError, match="not be encrypted"),
        connect(scheduler=client.scheduler.address, settings=settings),
    ):
        pass


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{}", "http://127.0.0.1:{}/status", "127.0.0.1:port"])
def test_an_address_with_no_scheduler_is_explained(address):
    settings = ClusterSettings(connect_seconds=0.2)
    with (
        pytest.raises(ClusterError, match="Cannot reach"),
        connect(scheduler=address.format(*free_ports(1)), settings=settings),
    ):
        pass


@pytest.mark.parametrize("address", ["tls://127.0.0.1:{}", "http://127.0.0.1:{}/status"])
def test_a_client_that_failed_to_connect_is_not_left_for_the_collector_to_close(address):
    with pytest.raises(ClusterError) as failure, connect(scheduler=address.format(*free_ports(1))):
        pass
    frames = [frame for frame, _ in traceback.walk_tb(failure.value.__context__.__traceback__)]
    clients = [frame.f_locals["self"] for frame in frames if isinstance(frame.f_locals.get("self"), Client)]
    assert {client.status for client in clients} == {"closed"}


def test_a_scheduler_with_no_worker_is_explained():
    with (
        LocalCluster(n_workers=0, **LOOPBACK) as cluster,
        pytest.raises(ClusterError, match="no worker"),
        connect(scheduler=cluster.scheduler_address, settings=ClusterSettings(worker_seconds=0.2)),
    ):
        pass


@pytest.mark.slow
def test_a_scheduler_that_dies_ends_the_run_with_a_message(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with Program(["sentimill", "cluster", "local", "--workers", 1, "--port", 0], tmp_path / "log") as cluster:
        cluster.until(lambda: "tls://" in cluster.output, "an address")
        settings = ClusterSettings(connect_seconds=5)
        with (
            pytest.raises(ConnectionError, match="went away"),
            connect(scheduler=cluster.output.split()[-1], settings=settings) as client,
            stage(client, "cut short") as current,
        ):
            task = client.submit(time.sleep, 3600)
            until(lambda: any(client.processing().values()), "the task starting")
            cluster.kill()
            current.gather([task])
