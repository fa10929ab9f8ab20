from importlib import metadata

import pytest

from sentimill.cluster.errors import ClusterError
from sentimill.flows import preflight as module
from sentimill.flows.preflight import preflight


def test_a_cluster_that_shares_our_files_passes_and_no_probe_stays(client, tmp_path):
    (tmp_path / "posts").write_text("four")
    preflight(client, {str(tmp_path / "posts"): 4}, str(tmp_path / "work"))
    assert not list((tmp_path / "work").iterdir())


def test_an_input_that_a_worker_lacks_is_named_with_the_remedy(client, tmp_path):
    with pytest.raises(ClusterError, match=r"cannot read the input .*/posts.* s3://"):
        preflight(client, {str(tmp_path / "posts"): 4}, str(tmp_path))


def test_another_file_at_the_same_path_is_noticed(client, tmp_path):
    (tmp_path / "posts").write_text("not four")
    with pytest.raises(ClusterError, match="sees another file"):
        preflight(client, {str(tmp_path / "posts"): 4}, str(tmp_path))


def test_another_version_is_named(client, tmp_path, monkeypatch):
    monkeypatch.setattr(module, "version", lambda name: "9.9")
    with pytest.raises(ClusterError, match=rf"has sentimill {metadata.version('sentimill')}, .* has sentimill 9\.9"):
        preflight(client, {}, str(tmp_path))


def test_a_worker_without_sentimill_is_named(client, tmp_path, monkeypatch):
    real = metadata.version
    monkeypatch.setattr(metadata, "version", lambda name: real("no-such-package"))
    with pytest.raises(ClusterError, match="has no sentimill"):
        preflight(client, {}, str(tmp_path))
