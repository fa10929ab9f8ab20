"""Real worker processes are killed, added and retired while a run goes on."""

import os
import signal
from contextlib import ExitStack

import psutil
import pytest
from distributed import KilledWorker, SchedulerPlugin

from sentimill.cluster.local import local_client
from sentimill.cluster.settings import ClusterSettings
from sentimill.flows import annotate, task_modules, tasks
from sentimill.flows.progress import Stage, stage

from .harness.processes import Program, until
from .harness.runs import SETTINGS, outcome, stages

pytestmark = pytest.mark.slow


@pytest.fixture
def cluster(monkeypatch, request):
    monkeypatch.setattr(tasks, "SMALL_TASK", 500)  # so that a small corpus has several tasks in a stage
    keyless = getattr(request, "param", False)  # then workers from outside may join
    with local_client(2, ClusterSettings(dashboard_port=0), preload=task_modules(), keyless=keyless) as client:
        yield client


class Killer(SchedulerPlugin):
    """Strikes as a stage's first task ends: that task's result is lost, though its files exist, and others are cut."""

    def __init__(self, client, victims, only=None):
        self.scheduler = client.cluster.scheduler
        self.victims, self.only, self.struck = victims, only, []
        self.scheduler.add_plugin(self)

    def transition(self, key, start, finish, *args, worker=None, **kwargs):
        if (start, finish) == ("processing", "memory"):
            name = self.scheduler.extensions["spans"].spans[self.scheduler.tasks[key].group.span_id].name[-1]
            if name not in self.struck and (self.only is None or name in self.only):
                self.struck.append(name)
                for pid in self.victims(self.scheduler.workers[worker].pid):
                    os.kill(pid, signal.SIGKILL)


def test_a_worker_killed_in_each_stage(cluster, posts_file, clean, tmp_path, capsys):
    killer = Killer(cluster, lambda pid: [pid])
    annotate(posts_file, tmp_path, settings=SETTINGS, client=cluster)
    assert set(killer.struck) >= {"prepare", "round 2", "write", *stages(capsys.readouterr().err)}
    assert outcome(tmp_path) == clean


def test_all_workers_killed(cluster, posts_file, clean, tmp_path):
    def everyone(pid):
        return [worker.pid for worker in psutil.Process(pid).parent().children()]

    killer = Killer(cluster, everyone, only=["prepare", "round 2", "write"])
    annotate(posts_file, tmp_path, settings=SETTINGS, client=cluster)
    assert killer.struck == killer.only
    assert outcome(tmp_path) == clean


@pytest.mark.parametrize("cluster", [True], indirect=True)
def test_workers_added_and_retired(cluster, posts_file, clean, tmp_path, monkeypatch):
    first, watch, changes = set(cluster.nthreads()), Stage.watch, []
    command = ["dask", "worker", cluster.scheduler.address, "--host", "127.0.0.1", "--no-nanny", "--nthreads", 3]
    command += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]

    def change_then_watch(current, futures):
        # The stage's tasks are already with the scheduler.
        if current._name == "round 1" and not changes:
            changes.append(stack.enter_context(Program(command, tmp_path / "log")))
            changes[0].until(lambda: len(cluster.nthreads()) == 3, "a third worker")
        if current._name == "round 2" and len(changes) == 1:
            changes.append(cluster.retire_workers(list(first), close_workers=True))
            until(lambda: first.isdisjoint(cluster.nthreads()), "the first workers leaving")
        watch(current, futures)

    monkeypatch.setattr(Stage, "watch", change_then_watch)
    with ExitStack() as stack:
        annotate(posts_file, tmp_path / "run", settings=SETTINGS, client=cluster)
    assert len(changes) == 2
    assert outcome(tmp_path / "run") == clean


def test_a_task_that_always_kills_its_worker_ends_the_run(cluster):
    with pytest.raises(KilledWorker), stage(cluster, "doomed") as current:
        current.gather([cluster.submit(os._exit, 9)])
