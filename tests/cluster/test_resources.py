from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from sentimill.cluster.errors import ClusterError
from sentimill.cluster.kubernetes import pods
from sentimill.cluster.kubernetes.config import load_config
from sentimill.cluster.kubernetes.resources import check_reachable, cluster_resources, job_resources, to_yaml

from .harness.kubelet import expand

ROOT = Path(__file__).parents[2]
IMAGE = "registry.example.com:5000/sentimill:1.2"
VOLUMES = [{"claim": "posts", "path": "/posts", "read_only": True}, {"claim": "runs", "path": "/runs"}]
CONFIG = load_config(image=IMAGE, secrets=["keys"], volumes=VOLUMES, worker={"cpu": 2, "memory": "3Gi"})


def test_the_example_loads_and_survives_yaml():
    resources = cluster_resources(load_config(ROOT / "examples" / "kubernetes.yaml", name="other"))
    assert list(yaml.safe_load_all(to_yaml(resources))) == resources
    assert [resource["kind"] for resource in resources] == ["NetworkPolicy", "DaskCluster", "DaskAutoscaler"]
    assert {resource["metadata"]["name"] for resource in resources} == {"other"}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"image": None}, "No image"),
        ({"image": "sentimill"}, "not pinned"),
        ({"image": "sentimill:latest"}, "not pinned"),
        ({"image": "registry.example.com:5000/sentimill"}, "not pinned"),
        ({"name": "x" * 54}, "at most 53"),
        ({"name": "Posts"}, "lower-case"),
        ({"workers": 4, "max_workers": 3}, "less than"),
        ({"worker": {"memory": "2GB"}}, "like 2Gi"),
        ({"worker": {"memory": "64Mi"}}, "too little"),
        ({"wrokers": 3}, "unknown field"),
        ({"env": {"AWS_SECRET_ACCESS_KEY": "x"}}, "Kubernetes Secret"),
        ({"env": {"PROXY": "http://me:pw@proxy.invalid"}}, "Kubernetes Secret"),
    ],
)
def test_a_bad_config_is_explained(fields, message):
    with pytest.raises(ClusterError, match=message):
        load_config(**{"image": IMAGE} | fields)


def test_a_worker_s_settings_match_its_limits():
    (container,) = pods.worker_pod(CONFIG)["containers"]
    options = dict(zip(container["args"], container["args"][1:], strict=False))
    assert container["resources"]["limits"] == container["resources"]["requests"] == {"cpu": "2", "memory": "3Gi"}
    assert (options["--nthreads"], options["--memory-limit"]) == ("2", str(3 * 2**30))


def test_only_pods_that_touch_files_get_credentials_and_volumes():
    for pod in (pods.worker_pod(CONFIG), pods.runner_pod(CONFIG, [])):
        assert pod["containers"][0]["envFrom"] == [{"secretRef": {"name": "keys"}}]
        assert [mount["mountPath"] for mount in pod["containers"][0]["volumeMounts"]] == ["/posts", "/runs"]
    assert "keys" not in str(pods.scheduler_pod(CONFIG)) and "volumes" not in pods.scheduler_pod(CONFIG)


def test_pods_run_as_the_image_s_user():
    assert f"USER {pods.USER}:{pods.USER}" in (ROOT / "cluster" / "Dockerfile").read_text()


@given(st.lists(st.lists(st.sampled_from(["$", "(", ")", "KEY", "$(KEY)", " ", ";"])).map("".join), min_size=1))
def test_a_user_s_arguments_reach_the_runner_as_typed(arguments):
    command = pods.runner_pod(CONFIG, arguments)["containers"][0]["args"]
    assert [expand(part, {"KEY": "secret"}) for part in command[-len(arguments) :]] == arguments


def test_a_job_holds_no_credential():
    with pytest.raises(ClusterError, match="credential"):
        job_resources(CONFIG, ["sftp://me:pw@files.invalid/posts.csv"])


@pytest.mark.parametrize("out", ["run", "/tmp/run", "/posts/run", "/runs-2/run", "/runs/../tmp", "file:///tmp/run"])
def test_output_that_would_vanish_with_its_pod_is_refused(out):
    check_reachable(CONFIG, "/runs/today", write=True)
    check_reachable(CONFIG, "/posts/*.jsonl")
    with pytest.raises(ClusterError, match="could not write"):
        check_reachable(CONFIG, out, write=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["posts.csv", "--out", "s3://bucket/run"], "could not read posts.csv"),
        (["s3://bucket/posts", "--out", "s3://bucket/run", "--labels", "mine.csv"], "could not read mine.csv"),
        (["s3://bucket/posts", "--out", "s3://bucket/run", "--config", "mine.yaml"], "could not read mine.yaml"),
        (["s3://bucket/posts", "--out", "s3://bucket/run", "--workers", "3"], "its own cluster"),
        (["s3://bucket/posts", "--out", "s3://bucket/run", "--set", "learning.treshold=1"], "treshold"),
        (["s3://bucket/posts"], "--out"),
    ],
)
def test_a_job_that_could_only_fail_in_its_pod_is_refused_here(arguments, message, command):
    status, written, error = command("cluster", "job", "--image", IMAGE, "--", *arguments)
    assert status == 2 and message in error and not written


def test_a_job_is_written_to_a_file(command, tmp_path):
    arguments = ["s3://bucket/posts", "--out", "s3://bucket/run", "--config", "paper"]
    assert command("cluster", "job", "--image", IMAGE, "--to", tmp_path / "job.yaml", "--", *arguments)[:2] == (0, "")
    _, job = yaml.safe_load_all((tmp_path / "job.yaml").read_text())
    assert job["spec"]["job"]["spec"]["containers"][0]["args"][-5:] == arguments
