"""Creating and deleting our resources, in the current context of the user's kubeconfig."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from sentimill.cluster.errors import ClusterError
from sentimill.cluster.kubernetes.config import KubernetesConfig
from sentimill.cluster.kubernetes.pods import Spec
from sentimill.cluster.kubernetes.resources import DASK_API, NETWORK_API, OURS, cluster_resources

try:
    import httpx
    import kr8s
    from kr8s.objects import new_class
except ImportError:
    raise ClusterError('This needs the kubernetes extra: run pip install ".[kubernetes]" in the source.') from None

OPERATOR_SECONDS = 120

# In the order of deletion: the policy outlives the Pods' owners.
KINDS = {
    "DaskJob": (DASK_API, "daskjobs"),
    "DaskAutoscaler": (DASK_API, "daskautoscalers"),
    "DaskCluster": (DASK_API, "daskclusters"),
    "NetworkPolicy": (NETWORK_API, "networkpolicies"),
}


def apply(resources: Sequence[Spec]) -> None:
    """Create all of the resources, or none. The operator ignores changes to running Pods, so none is updated."""
    name, namespace = (resources[0]["metadata"][key] for key in ("name", "namespace"))
    with _explained():
        if taken := _existing(name, namespace):
            raise ClusterError(
                f"{taken[0].kind} {name} already exists in {namespace}: "
                "remove it with `sentimill cluster delete`, or give another --name."
            )
        created = []
        try:
            for resource in resources:
                target = _object(resource["kind"], resource)
                target.create()
                created.append(target)
        except BaseException:
            for target in reversed(created):
                target.delete()
            raise


def delete(name: str, namespace: str) -> list[str]:
    """Delete what `apply` made under this name, and nothing of anyone else's. Returns the kinds."""
    with _explained():
        ours = [found for found in _existing(name, namespace) if OURS.items() <= found.labels.items()]
        for found in ours:
            with suppress(kr8s.NotFoundError):  # gone with its owner
                found.delete()
    return [found.kind for found in ours]


@contextmanager
def kube_cluster(config: KubernetesConfig, **options: Any) -> Iterator[Any]:
    """A dask_kubernetes KubeCluster on our resources, which are deleted on leaving. `options` go to KubeCluster."""
    from dask_kubernetes.operator.kubecluster.kubecluster import CreateMode, KubeCluster

    # KubeCluster only connects. Creating, it would wait for the phase "Running", which the operator
    # can overwrite with "Pending" for good.
    apply(cluster_resources(config))
    try:
        _await_operator(config)
        place = {"name": config.name, "namespace": config.namespace}
        with KubeCluster(create_mode=CreateMode.CONNECT_ONLY, **place, **options) as cluster:
            yield cluster
    finally:
        delete(config.name, config.namespace)


def _await_operator(config: KubernetesConfig) -> None:
    deadline = time.monotonic() + OPERATOR_SECONDS
    with _explained():
        while not any("phase" in found.raw.get("status", {}) for found in _existing(config.name, config.namespace)):
            if time.monotonic() > deadline:
                raise ClusterError("Nothing took up the DaskCluster: check that the Dask operator is running.")
            time.sleep(0.5)


def _object(kind: str, resource: Spec) -> Any:
    try:
        api = kr8s.api()
    except ValueError as error:
        raise ClusterError(f"No Kubernetes cluster is configured ({error}): set KUBECONFIG, as for kubectl.") from None
    version, plural = KINDS[kind]
    return new_class(kind, version, asyncio=False, plural=plural)(resource, api=api)


def _existing(name: str, namespace: str) -> list[Any]:
    found = []
    for kind in KINDS:
        target = _object(kind, {"metadata": {"name": name, "namespace": namespace}})
        with suppress(kr8s.NotFoundError):
            target.refresh()
            found.append(target)
    return found


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except kr8s.ServerError as error:
        missing = error.response is not None and error.response.status_code == 404
        remedy = "Check that the namespace exists and the Dask operator is installed." if missing else ""
        raise ClusterError(f"Kubernetes refused: {str(error).strip()}. {remedy}".strip()) from None
    except (httpx.TransportError, kr8s.APITimeoutError) as error:
        raise ClusterError(f"Cannot reach Kubernetes: {error}. Check that `kubectl get pods` works.") from None
