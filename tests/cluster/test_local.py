import os
import signal
import socket
import sys
import time
import urllib.request

import psutil
import pytest
from distributed import Client, Event

from sentimill.cluster.connect import connect
from sentimill.cluster.errors import ClusterError
from sentimill.cluster.keys import throwaway_key
from sentimill.cluster.launcher import head_start
from sentimill.cluster.local import worker_count
from sentimill.cluster.settings import ClusterSettings

from .harness.processes import PATIENCE, Program, listening, running, until

GIB = 2**30
ANY_PORT = ClusterSettings(dashboard_port=0)


def pids(client):
    return set(client.run(os.getpid, on_error="ignore").values())


def descendants():
    return set(psutil.Process().children(recursive=True))


@pytest.mark.parametrize(
    ("asked", "cpus", "memory", "count"),
    [(None, 8, 64 * GIB, 8), (None, 64, 4 * GIB, 4), (None, 4, GIB // 2, 1), (6, 2, 8 * GIB, 6)],
)
def test_workers_are_sized_by_cpus_and_memory(asked, cpus, memory, count):
    assert worker_count(asked, cpus, memory) == count


@pytest.mark.parametrize("asked", [0, -1, 500])
def test_an_impossible_number_of_workers_is_refused(asked):
    with pytest.raises(ClusterError, match="from 1 to 16"):
        worker_count(asked, 2, 4 * GIB)


def test_two_places_to_run_are_refused(client):
    with pytest.raises(ClusterError, match="only one of"), connect(client, 2):
        pass


def test_a_given_client_is_left_open_and_is_found_again_inside(client):
    with connect(client) as outer, connect() as inner:
        assert outer is inner is client
    assert client.submit(abs, -1).result() == 1


def test_small_work_runs_in_this_process_on_loopback_and_drops_the_head_start():
    children, sockets = descendants(), set(listening([psutil.Process()]))
    with head_start(), connect(small=True, settings=ANY_PORT) as client:
        assert pids(client) == {os.getpid()}
        assert descendants() == children
        assert {address.ip for address in set(listening([psutil.Process()])) - sockets} == {"127.0.0.1"}
    assert client.status == "closed"
    with pytest.raises(ClusterError, match="closed"), connect(client):
        pass


def test_a_busy_dashboard_port_is_no_problem(capsys, recwarn):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        with connect(small=True, settings=ClusterSettings(dashboard_port=port)) as client:
            link = client.dashboard_link
            with urllib.request.urlopen(link, timeout=PATIENCE) as page:
                assert b"Dask Diagnostic UI" in page.read()
    assert f":{port}/" not in link
    assert capsys.readouterr().err == f"Dashboard: {link}\n"
    assert not [warning for warning in recwarn if "Port" in str(warning.message)]


def test_workers_are_single_threaded_processes_that_are_replaced_and_then_leave_nothing():
    before = descendants()
    with head_start(["wave"]), connect(workers=2, settings=ANY_PORT) as client:
        assert list(client.nthreads().values()) == [1, 1]
        assert all(client.run(lambda: "wave" in sys.modules).values())
        first = pids(client)
        os.kill(min(first), signal.SIGKILL)
        until(lambda: len(pids(client) - first) == 1, "a new worker")
        second = pids(client)
        psutil.Process(min(second)).parent().kill()
        until(lambda: len(pids(client) - second) == 2, "a new supervisor and workers")
        busy = client.submit(lambda: Event("busy").set() or time.sleep(3600), pure=False)
        assert Event("busy", client).wait(PATIENCE) and not busy.done()
        started = descendants() - before
    assert len(started) == 3
    assert not any(map(running, started))


@pytest.mark.parametrize("scheme", ["tcp", "tls"])
def test_nobody_else_can_join_a_runs_own_cluster(scheme, tmp_path):
    (tmp_path / "cert").write_text((other := throwaway_key())["tls_client_cert"])
    (tmp_path / "key").write_text(other["tls_client_key"])
    with connect(small=True, settings=ANY_PORT) as client:
        (tmp_path / "ca").write_text(client.security.tls_ca_file)
        files = {f"tls_{name}": str(tmp_path / name) for name in ("ca", "cert", "key") if scheme == "tls"}
        address = client.scheduler.address.replace("tls", scheme)
        with (
            pytest.raises(ClusterError),
            connect(scheduler=address, settings=ClusterSettings(connect_seconds=1, **files)),
        ):
            pass


def test_workers_that_cannot_start_are_an_error_not_a_hang(capfd):
    with pytest.raises(RuntimeError, match="could not start"), head_start(["no_such_module"]), connect(workers=1):
        pass
    assert "no_such_module" in capfd.readouterr().err


def test_a_script_needs_no_main_guard_and_imports_no_dashboard(tmp_path):
    (tmp_path / "script.py").write_text(
        "import multiprocessing, sys, time\n"
        "from sentimill.cluster.connect import connect\n"
        "print('top')\n"
        "with connect(workers=2) as client:\n"
        "    multiprocessing.get_context('fork').Process(target=time.sleep, args=[3600], daemon=True).start()\n"
        "    print(client.submit(abs, -7).result(), 'bokeh' in sys.modules, 'pandas' in sys.modules)\n"
    )
    with Program([sys.executable, "-W", "ignore::DeprecationWarning", "script.py"], tmp_path / "log") as script:
        script.succeed()
    assert [line for line in script.output.splitlines() if "Dashboard" not in line] == ["top", "7 False False"]


def test_an_unwritable_performance_report_is_refused_before_the_work(client, tmp_path):
    settings = ClusterSettings(performance_report=str(tmp_path))
    with pytest.raises(ClusterError, match="performance_report"), connect(client, settings=settings):
        pytest.fail("the work began")


def test_cluster_local_serves_its_owner_until_it_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with Program(["sentimill", "cluster", "local", "--workers", 1, "--port", 0], tmp_path / "log") as cluster:
        cluster.until(lambda: "tls://" in cluster.output, "an address")
        address = cluster.output.split()[-1]
        (key,) = (tmp_path / "sentimill").iterdir()
        assert key.stat().st_mode & 0o077 == 0
        with monkeypatch.context() as stranger:
            stranger.setenv("XDG_CACHE_HOME", str(tmp_path / "elsewhere"))
            for tried in (address, address.replace("tls", "tcp")):
                with pytest.raises(ClusterError), connect(scheduler=tried, settings=ClusterSettings(connect_seconds=1)):
                    pass
        with Program(
            ["sentimill", "cluster", "local", "--port", address.split(":")[-1]], tmp_path / "second"
        ) as second:
            assert second.wait() == 2 and "another --port" in second.output
        with connect(scheduler=address) as client:
            assert client.submit(abs, -1).result() == 1
        family = cluster.family()
        cluster.process.terminate()
        cluster.succeed()
        assert not any(map(running, family)) and not key.exists()


def test_a_keyless_cluster_takes_a_plain_client(tmp_path):
    command = ["sentimill", "cluster", "local", "--workers", 1, "--port", 0, "--keyless"]
    with Program(command, tmp_path / "log") as cluster:
        cluster.until(lambda: "tcp://" in cluster.output, "an address")
        with Client(cluster.output.split()[-1], set_as_default=False) as client:
            assert client.submit(abs, -1).result() == 1
