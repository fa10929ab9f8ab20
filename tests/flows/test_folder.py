"""A run never harms what is not its own, nor the finished run that it is to replace."""

import os
import shutil
from pathlib import Path

import pandas as pd
import pytest

from sentimill.flows import InputError, annotate, folder, load
from sentimill.pipeline import store


def contents(path):
    return {file: file.read_bytes() if file.is_file() else None for file in path.rglob("*")}


@pytest.fixture
def finished(run, tmp_path):
    return Path(shutil.copytree(run.url, tmp_path / "run"))


@pytest.mark.parametrize("stranger", ["notes.txt", "labels/mine.csv", "model/model.json", "manifest.json", ".work/x"])
def test_a_folder_with_other_files_is_refused_untouched(stranger, posts_file, client, tmp_path):
    (tmp_path / stranger).parent.mkdir(exist_ok=True)
    (tmp_path / stranger).write_text("{}")
    before = contents(tmp_path)
    with pytest.raises(InputError, match="not a run's"):
        annotate(posts_file, tmp_path, client=client)
    assert contents(tmp_path) == before


def test_a_users_file_inside_a_finished_run_stops_a_rerun(finished, posts_file, client):
    (finished / "labels/mine.csv").write_text("precious")
    with pytest.raises(InputError, match=r"labels/mine\.csv"):
        annotate(posts_file, finished, client=client)


@pytest.mark.parametrize("out", ["data", "data/posts.parquet", "link", "."])
def test_an_out_that_is_or_holds_an_input_is_refused_untouched(out, posts_file, client, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "link").symlink_to(tmp_path / "data")
    shutil.copy(posts_file, tmp_path / "data")
    before = contents(tmp_path)
    with pytest.raises(InputError, match="is or holds the input"):
        annotate(tmp_path / "data/posts.parquet", tmp_path / out, client=client)
    assert contents(tmp_path) == before


def test_a_rerun_leaves_no_stale_part(finished, posts, client):
    (finished / ".DS_Store").write_text("")
    early = posts.to_pandas()[:1500]
    run = annotate(early, finished, rounds=1, client=client)
    assert sorted(run.labels().id) == sorted(early.id)
    months = set(early.created_at.dt.strftime("month=%Y-%m"))
    assert {path.name for path in (finished / "labels").iterdir()} == months
    assert len(list((finished / ".work/shards").glob("*.words"))) == 1


def test_a_failed_rerun_leaves_the_finished_run(finished, run, client):
    with pytest.raises(InputError, match="only one class"):
        annotate(
            pd.DataFrame({"text": ["lovely happy sunny garden party :)"] * 20}), finished, config="paper", client=client
        )
    pd.testing.assert_frame_equal(load(finished).labels(), run.labels())


def test_a_new_threshold_reuses_the_shards(finished, posts_file, client):
    shards = {path: path.stat().st_mtime_ns for path in (finished / ".work/shards").iterdir()}
    annotate(posts_file, finished, threshold=0.7, rounds=1, keep=["truth", "place"], client=client)
    assert {path: path.stat().st_mtime_ns for path in (finished / ".work/shards").iterdir()} == shards


@pytest.mark.parametrize("moves", [1, 4, 8])
def test_publishing_is_finished_after_a_kill(moves, finished, posts, client, monkeypatch):
    early, move, done = posts.to_pandas()[:3000], store.move, []

    def dying(source, target):
        if len(done) >= moves:
            raise KeyboardInterrupt
        done.append(move(source, target))

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(store, "move", dying)
        annotate(early, finished, rounds=0, client=client)
    run = load(finished)
    assert sorted(run.labels().id) == sorted(early.id)
    assert folder.files_in(run.url) == sorted([*run.manifest.files, "manifest.json"])


@pytest.mark.parametrize(("pattern", "left"), [("shards/*.words", 4096), ("corpus/*/*.roles", 0), ("*/*.names", 0)])
def test_work_cut_short_by_a_power_cut_is_made_again(pattern, left, finished, run, posts_file, client):
    os.truncate(next((finished / folder.WORK).glob(pattern)), left)
    annotate(posts_file, finished, keep=["truth", "place"], client=client)
    pd.testing.assert_frame_equal(pd.read_parquet(finished / "labels"), pd.read_parquet(f"{run.url}/labels"))
