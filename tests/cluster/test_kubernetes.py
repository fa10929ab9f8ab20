"""Our resources on a real API server and the real operator. Pods run as local processes: see harness/kubelet.py."""

import os
import sys

import pytest
import yaml

from .harness.control_plane import NAMESPACE, control_plane
from .harness.kubelet import Kubelet
from .harness.processes import Program, listening, until
from .harness.runs import FLAGS, SETTINGS, outcome
from .harness.s3 import KEY, SECRET

pytestmark = pytest.mark.slow

POSTS = "s3://bucket/posts.parquet"
KINDS = ("daskjobs", "daskclusters", "daskautoscalers", "networkpolicies", "services", "pods")


@pytest.fixture(scope="module")
def plane(s3, tmp_path_factory):
    with control_plane(tmp_path_factory.mktemp("kubernetes")) as plane:
        env = s3.env()
        keys = {name: env.pop(name) for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")}
        plane.create(plane.path("secrets"), {"metadata": {"name": "keys"}, "stringData": keys})
        config = {"image": "sentimill:test", "namespace": NAMESPACE, "secrets": ["keys"], "env": env}
        (plane.folder / "config.yaml").write_text(yaml.safe_dump(config))
        yield plane


@pytest.fixture
def cluster(plane, tmp_path):
    """Runs `sentimill cluster ...` with our config."""

    def call(action, *arguments):
        command = ["sentimill", "cluster", action, "--config", plane.folder / "config.yaml", *arguments]
        with Program(command, tmp_path / "log", os.environ | plane.env) as program:
            return program.wait(), program.output

    yield call
    call("delete")
    until(lambda: not any(map(plane.list, KINDS)), "everything being deleted")


def roles(plane):
    return sorted(pod["metadata"]["labels"]["dask.org/component"] for pod in plane.list("pods"))


def test_every_field_is_known_to_the_api_server(plane, cluster, tmp_path):
    config = yaml.safe_load((plane.folder / "config.yaml").read_text())
    config |= {"volumes": [{"claim": "data", "path": "/data"}], "service_account": "default"}
    config |= {"image_pull_secrets": ["registry"], "node_selector": {"pool": "batch"}}
    (tmp_path / "full.yaml").write_text(yaml.safe_dump(config))
    plurals = {"NetworkPolicy": "networkpolicies"}
    for action, *arguments in (["kubernetes"], ["job", "--", "/data/posts", "--out", "/data/run"]):
        status, output = cluster(action, "--config", tmp_path / "full.yaml", *arguments)
        assert status == 0, output
        for resource in yaml.safe_load_all(output):
            plural = plurals.get(resource["kind"], resource["kind"].lower() + "s")
            plane.create(plane.path(plural), resource, dryRun="All", fieldValidation="Strict")


def test_a_cluster_becomes_pods_and_a_private_service(plane, cluster):
    assert cluster("kubernetes", "--apply")[0] == 0
    until(lambda: roles(plane) == ["scheduler", "worker", "worker"], "three Pods")
    (service,), (policy,), (autoscaler,) = map(plane.list, ("services", "networkpolicies", "daskautoscalers"))
    assert service["spec"]["type"] == "ClusterIP"
    assert {port["name"]: port["port"] for port in service["spec"]["ports"]} == {
        "tcp-comm": 8786,
        "http-dashboard": 8787,
    }
    assert (autoscaler["spec"]["minimum"], autoscaler["spec"]["maximum"]) == (2, 8)
    for pod in plane.list("pods"):
        assert policy["spec"]["podSelector"]["matchLabels"].items() <= pod["metadata"]["labels"].items()
        assert pod["spec"]["securityContext"]["runAsNonRoot"] and pod["status"]["qosClass"] == "Guaranteed"
        assert "livenessProbe" in pod["spec"]["containers"][0]
    status, output = cluster("kubernetes", "--apply")
    assert status == 2 and "already exists" in output
    status, output = cluster("kubernetes", "--apply", "--namespace", "missing")
    assert status == 2 and "namespace exists" in output


def test_a_job_s_pods_finish_it_and_its_cluster_is_removed(plane, cluster, s3, clean):
    with Kubelet(plane) as node:
        assert cluster("job", "--apply", "--", POSTS, "--out", "s3://bucket/job", *FLAGS)[0] == 0
        runner = until(lambda: node.pods.get("sentimill-runner"), "the runner starting").program
        runner.until(lambda: "prepare" in runner.output, "the first stage")
        addresses = listening([process for pod in list(node.pods.values()) for process in pod.program.family()])
        assert addresses and all(address.ip.startswith("127.") for address in addresses)
        runner.succeed()
        until(lambda: plane.list("daskjobs")[0]["status"]["jobStatus"] == "Successful", "the job succeeding")
        until(lambda: roles(plane) == ["job-runner"] and not plane.list("services"), "the cluster being removed")
    assert len(node.pods) == 4
    assert outcome("s3://bucket/job", s3.fs) == clean
    exposed = str(plane.list("daskjobs")) + "".join(pod.program.output for pod in node.pods.values())
    assert KEY not in exposed and SECRET not in exposed


def test_a_kube_cluster_runs_the_same_flow_and_scales_up(plane, cluster, s3, clean, tmp_path):
    (tmp_path / "script.py").write_text(f"""
import time
from distributed import Client
from sentimill.cluster.kubernetes.config import load_config
from sentimill.cluster.kubernetes.deploy import kube_cluster
from sentimill.flows import annotate

config = load_config({str(plane.folder / "config.yaml")!r}, workers=1, max_workers=2)
with kube_cluster(config, quiet=True) as cluster, Client(cluster) as client:
    with Client("tcp://127.0.0.1:8786", set_as_default=False) as forwarded:  # where a port-forward arrives
        assert forwarded.scheduler_info()["id"] == client.scheduler_info()["id"]
    backlog = client.map(time.sleep, [0.5] * 1000, pure=False)
    client.wait_for_workers(2)
    client.cancel(backlog)
    annotate({POSTS!r}, "s3://bucket/python", settings={SETTINGS!r}, client=client)
""")
    env = os.environ | plane.env | s3.env()
    with Kubelet(plane), Program([sys.executable, "script.py"], tmp_path / "script.log", env) as script:
        script.succeed()
    assert outcome("s3://bucket/python", s3.fs) == clean
    assert not plane.list("networkpolicies") and not plane.list("daskclusters")
