"""A real etcd, API server, controller manager and Dask operator, on loopback."""

import json
import os
import secrets
import ssl
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

import pytest
import yaml

from .processes import Program, free_ports, require, until

PREFIXES = {
    "pods": "api/v1",
    "services": "api/v1",
    "secrets": "api/v1",
    "serviceaccounts": "api/v1",
    "networkpolicies": "apis/networking.k8s.io/v1",
}
DASK = "apis/kubernetes.dask.org/v1"
NAMESPACE = "posts"


class ControlPlane:
    def __init__(self, http, folder):
        self.http = http
        self.folder = folder
        self.env = {
            "KUBECONFIG": str(folder / "kubeconfig"),
            "PYTHONPATH": str(Path(__file__).parent / "dns"),
            "CLUSTER_DNS": str(folder / "dns"),
        }

    def path(self, plural):
        return f"/{PREFIXES.get(plural, DASK)}/namespaces/{NAMESPACE}/{plural}"

    def list(self, plural, selector=""):
        return self.http.get(self.path(plural), params={"labelSelector": selector}).raise_for_status().json()["items"]

    def create(self, path, resource, **params):
        response = self.http.post(path, json=resource, params=params)
        assert response.is_success, response.text

    def patch(self, path, change):
        return self.http.patch(path, json=change, headers={"Content-Type": "application/merge-patch+json"})

    def answers(self, path):
        with suppress(Exception):
            return self.http.get(path).is_success


@contextmanager
def control_plane(folder):
    require("etcd", "kube-apiserver", "kube-controller-manager")
    if not find_spec("dask_kubernetes"):
        pytest.skip("not installed: the kubernetes extra")
    import httpx

    etcd, peer, port = free_ports(3)
    token = secrets.token_hex()
    _write_credentials(folder, port, token)
    (folder / "dns").mkdir()
    with ExitStack() as stack:

        def start(*command, env=None):
            return stack.enter_context(Program(command, folder / f"{command[0]}.log", env))

        start(
            "etcd",
            f"--listen-client-urls=http://127.0.0.1:{etcd}",
            f"--advertise-client-urls=http://127.0.0.1:{etcd}",
            f"--listen-peer-urls=http://127.0.0.1:{peer}",
            f"--initial-advertise-peer-urls=http://127.0.0.1:{peer}",
            f"--initial-cluster=default=http://127.0.0.1:{peer}",
        )
        server = start(
            "kube-apiserver",
            f"--etcd-servers=http://127.0.0.1:{etcd}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            f"--secure-port={port}",
            "--tls-cert-file=server.pem",
            "--tls-private-key-file=server.pem",
            "--token-auth-file=tokens.csv",
            "--service-account-key-file=key.pem",
            "--service-account-signing-key-file=key.pem",
            f"--service-account-issuer=https://127.0.0.1:{port}",
            "--service-cluster-ip-range=10.0.0.0/24",
            "--endpoint-reconciler-type=none",
        )
        http = httpx.Client(
            base_url=f"https://127.0.0.1:{port}",
            headers={"Authorization": f"Bearer {token}"},
            verify=ssl.create_default_context(cafile=folder / "ca.pem"),
            timeout=60,
            trust_env=False,
        )
        plane = ControlPlane(stack.enter_context(http), folder)
        server.until(lambda: plane.answers("/readyz"), "the API server being ready")
        _install(plane)
        start(
            "kube-controller-manager",
            "--kubeconfig=kubeconfig",
            "--secure-port=0",
            "--leader-elect=false",
            "--controllers=deployment,replicaset,serviceaccount,garbagecollector",
        )
        operator = ["kopf", "run", "-m", "dask_kubernetes.operator.controller", "--standalone", "--all-namespaces"]
        start(*operator, env=os.environ | plane.env)
        until(lambda: plane.list("serviceaccounts"), "the controller manager starting")
        yield plane


def _write_credentials(folder, port, token):
    import trustme

    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.private_key_pem.write_to_path(folder / "key.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    (folder / "tokens.csv").write_text(f"{token},tests,1,system:masters\n")
    cluster = {"server": f"https://127.0.0.1:{port}", "certificate-authority": str(folder / "ca.pem")}
    kubeconfig = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "tests", "cluster": cluster}],
        "users": [{"name": "tests", "user": {"token": token}}],
        "contexts": [{"name": "tests", "context": {"cluster": "tests", "user": "tests"}}],
        "current-context": "tests",
    }
    (folder / "kubeconfig").write_text(json.dumps(kubeconfig))


def _install(plane):
    """The operator's definitions, and a namespace that admits only Pods of the restricted standard."""
    labels = {"pod-security.kubernetes.io/enforce": "restricted"}
    plane.create("/api/v1/namespaces", {"metadata": {"name": NAMESPACE, "labels": labels}})
    package = Path(find_spec("dask_kubernetes").origin).parent
    for file in package.glob("operator/deployment/helm/*/crds/*.yaml"):
        definition = yaml.load(file.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        plane.create("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", definition)
        path = plane.path(definition["spec"]["names"]["plural"])
        until(lambda path=path: plane.answers(path), f"{path} being served")
