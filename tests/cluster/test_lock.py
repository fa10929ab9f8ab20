import signal
import sys
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from sentimill.flows import lock as locking
from sentimill.flows.lock import Claim, lock, refuse_if_locked
from sentimill.pipeline import store
from sentimill.pipeline.errors import InputError

from .harness.processes import Program


@pytest.fixture(params=["disk", "memory"])
def run(request, tmp_path, monkeypatch):
    monkeypatch.setattr(locking, "BEAT_SECONDS", 0.02)
    return str(tmp_path) if request.param == "disk" else f"memory://{uuid.uuid4().hex}"


def test_a_second_run_is_refused_until_the_first_ends(run):
    with lock(run) as first:
        with pytest.raises(InputError, match="Another run"), lock(run):
            pass
        with pytest.raises(InputError, match="Another run"):
            refuse_if_locked(run)
        first.confirm()
    with lock(run):
        pass


def test_of_runs_that_start_together_exactly_one_goes_on(run):
    together, decided = threading.Barrier(4), threading.Barrier(4)

    def attempt(_):
        together.wait()
        try:
            with lock(run):
                decided.wait()
                return 1
        except InputError:
            decided.wait()
            return 0

    with ThreadPoolExecutor(4) as pool:
        assert [sum(pool.map(attempt, range(4))) for _ in range(10)] == [1] * 10


def test_a_live_run_on_another_machine_is_known_by_its_heartbeat(run, monkeypatch):
    monkeypatch.setattr(Claim, "alive", lambda self: None)
    with lock(run), pytest.raises(InputError, match="Another run"), lock(run):
        pass


def test_a_dead_run_on_another_machine_is_waited_out(run, monkeypatch):
    monkeypatch.setattr(locking, "STALE_SECONDS", 0.3)
    store.write_json(f"{run}/{locking.FOLDER}/old.json", Claim("elsewhere", "", 1, 0.0, held=True))
    with lock(run):
        assert "old.json" not in store.names(f"{run}/{locking.FOLDER}")


def test_a_run_that_was_taken_for_dead_may_not_publish(tmp_path, monkeypatch):
    monkeypatch.setattr(locking, "BEAT_SECONDS", 3600)
    with lock(str(tmp_path)) as stalled:
        store.remove(f"{tmp_path}/{locking.FOLDER}")
        with pytest.raises(InputError, match="took this folder over"):
            stalled.confirm()


def test_a_suspended_run_keeps_its_lock_and_a_killed_one_frees_it_at_once(tmp_path, monkeypatch):
    monkeypatch.setattr(locking, "STALE_SECONDS", 3600)
    code = (
        "import time; from sentimill.flows.lock import lock\nwith lock('.'): print('held', flush=True); time.sleep(999)"
    )
    with Program([sys.executable, "-c", code], tmp_path / "log") as first:
        first.until(lambda: "held" in first.output, "the lock")
        first.process.send_signal(signal.SIGSTOP)
        with pytest.raises(InputError, match=f"process {first.process.pid}"), lock(str(tmp_path)):
            pass
    with lock(str(tmp_path)):
        pass
