"""The resources for a standing cluster, and for a job that runs one annotate."""

import posixpath
from collections.abc import Sequence
from typing import Any

import yaml

from sentimill.cluster.errors import ClusterError
from sentimill.cluster.kubernetes import pods
from sentimill.cluster.kubernetes.config import SECRET_URL, KubernetesConfig
from sentimill.cluster.kubernetes.pods import Spec

DASK_API = "kubernetes.dask.org/v1"
NETWORK_API = "networking.k8s.io/v1"
OURS = {"app.kubernetes.io/part-of": "sentimill"}
CLIENT_LABEL = "sentimill/client-of"


def cluster_resources(config: KubernetesConfig) -> list[Spec]:
    """The policy comes first, so that no Pod ever runs without it."""
    scaling = {"cluster": config.name, "minimum": config.workers, "maximum": config.most_workers}
    return [
        _network_policy(config),
        _resource(DASK_API, "DaskCluster", config, _cluster_spec(config)),
        _resource(DASK_API, "DaskAutoscaler", config, scaling),
    ]


def job_resources(config: KubernetesConfig, arguments: Sequence[str]) -> list[Spec]:
    """`arguments` are those of `sentimill annotate`. The operator deletes the job's cluster when the runner ends."""
    if any(SECRET_URL.search(argument) for argument in arguments):
        raise ClusterError("A URL holds a credential, which the job would expose: use the config's secrets instead.")
    spec = {"job": {"spec": pods.runner_pod(config, arguments)}, "cluster": {"spec": _cluster_spec(config)}}
    return [_network_policy(config), _resource(DASK_API, "DaskJob", config, spec)]


def check_reachable(config: KubernetesConfig, place: str, *, write: bool = False) -> None:
    """A Pod's own disk is seen by no other Pod, and is lost with it."""
    if "://" in place and not place.startswith(("file://", "local://", "memory://")):
        return
    path = posixpath.normpath(place.removeprefix("file://")) + "/"
    for volume in config.volumes:
        if path.startswith(volume.path.rstrip("/") + "/") and not (write and volume.read_only):
            return
    raise ClusterError(
        f"The job's Pods could not {'write' if write else 'read'} {place}: give a URL such as s3://..., "
        f"or an absolute path in one of the config's {'writable ' if write else ''}volumes."
    )


def to_yaml(resources: Sequence[Spec]) -> str:
    return yaml.dump_all(resources, Dumper=_WithoutAliases, sort_keys=False)


class _WithoutAliases(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _cluster_spec(config: KubernetesConfig) -> Spec:
    scheduler = pods.scheduler_pod(config)
    service = {
        "type": "ClusterIP",
        "selector": {"dask.org/cluster-name": config.name, "dask.org/component": "scheduler"},
        "ports": [
            {"name": port["name"], "port": port["containerPort"], "targetPort": port["name"], "protocol": "TCP"}
            for port in scheduler["containers"][0]["ports"]
        ],
    }
    return {
        "scheduler": {"spec": scheduler, "service": service},
        "worker": {"replicas": config.workers, "spec": pods.worker_pod(config)},
    }


def _network_policy(config: KubernetesConfig) -> Spec:
    """Whoever reaches a scheduler or a worker can run code on it."""
    members = {"matchLabels": {"dask.org/cluster-name": config.name}}
    operator = {
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": config.operator_namespace}},
        "podSelector": {"matchLabels": {"app.kubernetes.io/name": "dask-kubernetes-operator"}},
    }
    clients = {"podSelector": {"matchLabels": {CLIENT_LABEL: config.name}}}
    scheduler_ports = [{"port": port, "protocol": "TCP"} for port in (pods.COMM_PORT, pods.DASHBOARD_PORT)]
    ingress = [{"from": [{"podSelector": members}]}, {"from": [operator, clients], "ports": scheduler_ports}]
    spec = {"podSelector": members, "policyTypes": ["Ingress"], "ingress": ingress}
    return _resource(NETWORK_API, "NetworkPolicy", config, spec)


def _resource(api: str, kind: str, config: KubernetesConfig, spec: Spec) -> Spec:
    metadata = {"name": config.name, "namespace": config.namespace, "labels": dict(OURS)}
    return {"apiVersion": api, "kind": kind, "metadata": metadata, "spec": spec}
