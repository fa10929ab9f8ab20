import numpy as np
import pytest

from sentimill.pipeline import scratch, store


def test_scratch_files_act_like_files_and_never_reach_the_disk(tmp_path):
    counts = np.arange(6).reshape(2, 3)
    with scratch.in_memory(f"{tmp_path}/own"):
        store.write_arrays(url := f"{tmp_path}/own/counts", {"counts": counts})
        store.write_bytes(f"{tmp_path}/own/empty", b"")
        counts[:] = 0
        assert store.exists(url) and store.read_bytes(f"{tmp_path}/own/empty") == b""
        assert store.read_arrays(url)["counts"].tolist() == [[0, 1, 2], [3, 4, 5]]
        assert not store.read_arrays(url)["counts"].flags.writeable
    assert not store.exists(url) and not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["own/too-large", "own-not/outside"])
def test_other_files_are_saved_and_a_rewritten_one_is_read_afresh(tmp_path, monkeypatch, name):
    monkeypatch.setattr(scratch, "ROOM", 2**17)
    with scratch.in_memory(f"{tmp_path}/own"):
        for size in (1, 2**15):
            store.write_arrays(url := f"{tmp_path}/{name}", {"ones": np.ones(size)})
            assert store.read_arrays(url)["ones"].sum() == size
    assert store.read_arrays(url)["ones"].sum() == 2**15
