"""The command line is killed or interrupted at a known point, or runs out of disk."""

import builtins
import os
import shutil
import signal
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from sentimill.flows import annotate, load, space
from sentimill.flows.lock import lock
from sentimill.flows.progress import Stage
from sentimill.pipeline import store

from .harness.processes import listening, running, until
from .harness.runs import FLAGS, SETTINGS, halting, outcome, stages


def written(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


def results(run):
    return {path: path.read_bytes() for path in written(run) if ".work" not in path.parts}


def halted(program):
    program.until(lambda: "halted" in program.output, "the halt")
    return program.family()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("point", "not_again"), [("prepare", []), ("round 2", ["seeds", "round 0", "round 1"]), ("write", ["round 2"])]
)
def test_a_killed_client_leaves_no_process_and_is_resumed(point, not_again, posts_file, clean, command, tmp_path):
    arguments = ["annotate", posts_file, "--out", tmp_path / "run", *FLAGS]
    with halting(point, [*arguments, "--workers", 2], tmp_path / "log") as first:
        family = halted(first)
        assert command(*arguments)[::2] == (2, _another_run(first))
        first.process.kill()
        until(lambda: not any(map(running, family)), "the workers following their client")
    shards = written(tmp_path / "run/.work/shards")
    status, _, log = command(*arguments)
    assert status == 0 and outcome(tmp_path / "run") == clean
    assert len(shards) > 4 and written(tmp_path / "run/.work/shards") == shards
    assert set(not_again) <= set(stages(first.output)) | {point} and set(not_again).isdisjoint(stages(log))


def _another_run(program):
    return (
        f"Error: Another run is writing to this folder (process {program.process.pid} on {os.uname().nodename}). "
        "Wait for it, stop it, or give another --out.\n"
    )


@pytest.mark.slow
@pytest.mark.parametrize("point", ["move-1", "move-2", "move-9"])
def test_a_client_killed_while_publishing_leaves_one_whole_run(point, posts_file, clean, client, tmp_path):
    run = tmp_path / "run"
    annotate(posts_file, run, rounds=0, client=client)
    old = outcome(run)
    with halting(point, ["annotate", posts_file, "--out", run, *FLAGS], tmp_path / "log") as first:
        halted(first)
    load(run)
    assert old != clean and outcome(run) == (old if point == "move-1" else clean)
    annotate(posts_file, run, settings=SETTINGS, client=client)
    assert outcome(run) == clean


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["--workers", 2]], ids=["threads", "processes"])
def test_a_run_listens_only_on_loopback_and_ctrl_c_leaves_nothing(flags, posts_file, clean, tmp_path):
    arguments = ["annotate", posts_file, "--out", tmp_path / "run", *flags]
    with halting("round 1", arguments, tmp_path / "log") as program:
        family = halted(program)
        addresses = listening(family)
        assert len(addresses) >= 4 and {address.ip for address in addresses} == {"127.0.0.1"}
        os.killpg(program.process.pid, signal.SIGINT)  # as a terminal does
        assert program.process.wait(25) == 1  # Dask alone would wait 30 seconds for the running task
        assert len(family) == (4 if flags else 1) and not any(map(running, family))
    assert "Traceback" not in program.output
    assert not written(tmp_path / "run/.work/lock")


def stop_at(name, monkeypatch):
    watch = Stage.watch

    def watch_then_stop(current, futures):
        watch(current, futures)
        if current._name == name:
            raise KeyboardInterrupt

    monkeypatch.setattr(Stage, "watch", watch_then_stop)


@pytest.mark.parametrize("change", ["input", "text", "learning"])
def test_a_resumed_run_notices_what_changed(change, posts, posts_file, clean, client, tmp_path, monkeypatch):
    source = Path(shutil.copy(posts_file, tmp_path))
    other = {"input": {}, "text": {"text.stem": False}, "learning": {"learning.threshold": 0.6}}[change]
    if change == "input":
        pq.write_table(posts.take(list(range(len(posts)))[::-1]).slice(50), source, row_group_size=500)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        stop_at("write", patch)
        annotate(source, tmp_path / "run", settings=SETTINGS | other, client=client)
    if change == "input":
        shutil.copy(posts_file, source)
    annotate(source, tmp_path / "run", settings=SETTINGS, client=client)
    assert outcome(tmp_path / "run") == clean


def test_a_dead_run_s_late_task_cannot_add_to_the_next_run(posts_file, clean, client, tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        stop_at("write", patch)
        annotate(posts_file, tmp_path, settings=SETTINGS, client=client)
    staged = next(tmp_path.glob(".work/staged/**/*.parquet"))
    late, content, watch = staged.with_name("part-999999.parquet"), staged.read_bytes(), Stage.watch
    monkeypatch.setattr(Stage, "watch", lambda *given: (store.write_bytes(str(late), content), watch(*given)))
    annotate(posts_file, tmp_path, settings=SETTINGS, client=client)
    assert outcome(tmp_path) == clean


@pytest.fixture
def fill_disk(monkeypatch):
    """From the first file whose path has `part`, every write gets the kernel's own "No space left on device"."""
    if not os.path.exists("/dev/full"):
        pytest.skip("no /dev/full")
    state = {"part": None, "full": False}

    def open_file(path, mode):
        state["full"] |= state["part"] is not None and state["part"] in path
        return builtins.open("/dev/full" if state["full"] else path, mode)

    monkeypatch.setattr(store, "open", open_file, raising=False)
    return lambda part: state.update(part=part, full=False)


@pytest.mark.parametrize("part", ["/shards/", "/rounds/", "/labels/", "manifest"])
def test_a_full_disk_is_named_and_harms_no_finished_run(part, fill_disk, posts_file, clean, command, tmp_path):
    arguments = ["annotate", posts_file, "--out", tmp_path]
    command(*arguments, "--rounds", 0, "--set", "text.stem=false")
    before = results(tmp_path)
    fill_disk(part)
    status, _, log = command(*arguments, *FLAGS)
    assert status == 1 and "The disk is full" in log
    assert before and results(tmp_path) == before
    assert command("space", tmp_path, "--clear")[0] == 0 and space(tmp_path).shards == 0
    fill_disk(None)
    assert command(*arguments, *FLAGS)[0] == 0 and outcome(tmp_path) == clean


def test_space_is_shown_and_cleared_and_the_run_still_works(posts_file, client, command, tmp_path):
    annotate(posts_file, tmp_path, rounds=0, client=client)
    before, kept = space(tmp_path), results(tmp_path)
    assert before.results == sum(map(len, kept.values()))
    assert before.shards > sum(path.stat().st_size for path in written(tmp_path / ".work/shards")) > 0
    assert "--clear frees" in command("space", tmp_path)[1]
    with lock(str(tmp_path)):
        assert command("space", tmp_path, "--clear")[0] == 2
    assert space(tmp_path) == before
    assert space(tmp_path, clear=True).freed == before.shards
    assert results(tmp_path) == kept and [path.name for path in written(tmp_path / ".work")] == ["sentimill"]
    assert len(load(tmp_path).predict(["so good"])) == 1


def test_space_leaves_a_folder_that_is_no_run_alone(command, tmp_path):
    (mine := tmp_path / ".work/shards/mine").parent.mkdir(parents=True)
    mine.touch()
    assert command("space", tmp_path, "--clear")[0] == 2 and mine.exists()
