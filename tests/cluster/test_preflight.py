import pytest

from sentimill.cluster.errors import ClusterError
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


@pytest.mark.parametrize(
    ("packages", "message"),
    [({"sentimill": "9.9"}, "sentimill 9.9"), ({"sentimill": None}, "no sentimill"), ({"python": "3.99.0"}, "3.99")],
)
def test_a_worker_with_other_software_is_named(packages, message, client, tmp_path, monkeypatch):
    (worker,) = client.cluster.workers.values()
    versions = worker.versions(["sentimill"])
    versions["packages"] |= packages
    monkeypatch.setitem(worker.handlers, "versions", lambda packages=None: versions)
    with pytest.raises(
        ClusterError, match=f"worker at {worker.address} has .*{message}.*, and this client has sentimill"
    ):
        preflight(client, {}, str(tmp_path))
