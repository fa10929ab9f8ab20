"""The Pod specs of the scheduler, the workers and a job's runner."""

from collections.abc import Mapping, Sequence
from typing import Any

from sentimill.cluster.kubernetes.config import KubernetesConfig, Size
from sentimill.cluster.tuning import DASK_CONFIG, ONE_THREAD

Spec = dict[str, Any]

USER = 10001  # as in the Dockerfile
COMM_PORT = 8786
DASHBOARD_PORT = 8787
WORKER_HTTP_PORT = 8788

# The image may still be on its way to the scheduler's node.
RUNNER_CONNECT_SECONDS = 600

# Dask's usual routes and its API, through which the operator retires workers without losing their results.
ROUTES = ("scheduler.prometheus", "scheduler.info", "scheduler.json", "scheduler.api", "health", "statics")


def scheduler_pod(config: KubernetesConfig) -> Spec:
    command = ["dask", "scheduler", "--host", "$(POD_IP)", "--port", str(COMM_PORT)]
    command += ["--dashboard-address", f"$(POD_IP):{DASHBOARD_PORT},127.0.0.1:{DASHBOARD_PORT}"]
    command += ["--preload", "sentimill.cluster.kubernetes.forwarding"]
    dask_config = {**DASK_CONFIG, "distributed.scheduler.http.routes": [f"distributed.http.{r}" for r in ROUTES]}
    container = _container("scheduler", command, config.scheduler, config, _dask_env(dask_config))
    container["ports"] = [_port("tcp-comm", COMM_PORT), _port("http-dashboard", DASHBOARD_PORT)]
    return _pod(container | _probes("http-dashboard"), config)


def worker_pod(config: KubernetesConfig) -> Spec:
    """There is no nanny: the kubelet restarts a worker, and enforces its memory limit."""
    command = ["dask", "worker", "$(DASK_SCHEDULER_ADDRESS)", "--name", "$(DASK_WORKER_NAME)", "--host", "$(POD_IP)"]
    command += ["--nthreads", str(config.worker.cpu), "--memory-limit", str(config.worker.memory_bytes), "--no-nanny"]
    command += ["--no-dashboard", "--dashboard-address", f"$(POD_IP):{WORKER_HTTP_PORT}"]
    container = _container("worker", command, config.worker, config, _dask_env(DASK_CONFIG))
    container["ports"] = [_port("http-health", WORKER_HTTP_PORT)]
    return _with_storage(_pod(container | _probes("http-health"), config), config)


def runner_pod(config: KubernetesConfig, arguments: Sequence[str]) -> Spec:
    command = ["sentimill", "annotate", "--scheduler", "$(DASK_SCHEDULER_ADDRESS)"]
    command += ["--set", f"cluster.connect_seconds={RUNNER_CONNECT_SECONDS}", *map(_literal, arguments)]
    pod = _pod(_container("runner", command, config.runner, config, {}), config)
    return _with_storage(pod, config) | {"restartPolicy": "Never"}


def _container(name: str, command: list[str], size: Size, config: KubernetesConfig, env: Mapping[str, str]) -> Spec:
    amounts = {"cpu": str(size.cpu), "memory": size.memory}
    variables = {**ONE_THREAD, **env, **config.env}
    return {
        "name": name,
        "image": config.image,
        "imagePullPolicy": "IfNotPresent",
        "command": command[:2],
        "args": command[2:],
        "env": [
            {"name": "POD_IP", "valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}}},
            *({"name": name, "value": _literal(value)} for name, value in variables.items()),
        ],
        "resources": {"requests": amounts, "limits": amounts},
        "securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
    }


def _pod(container: Spec, config: KubernetesConfig) -> Spec:
    optional = {
        "imagePullSecrets": [{"name": name} for name in config.image_pull_secrets],
        "nodeSelector": config.node_selector,
    }
    return {
        "containers": [container],
        "automountServiceAccountToken": False,
        "enableServiceLinks": False,  # a Service named dask-... would otherwise turn into Dask settings
        "securityContext": {
            "runAsNonRoot": True,
            "runAsUser": USER,
            "runAsGroup": USER,
            "fsGroup": USER,
            "seccompProfile": {"type": "RuntimeDefault"},
        },
        **_given(optional),
    }


def _with_storage(pod: Spec, config: KubernetesConfig) -> Spec:
    """For Pods that touch files. The scheduler touches none, so it gets no credentials."""
    volumes = {f"volume-{number}": volume for number, volume in enumerate(config.volumes)}
    mounts = [{"name": name, "mountPath": v.path, "readOnly": v.read_only} for name, v in volumes.items()]
    claims = [{"name": name, "persistentVolumeClaim": {"claimName": v.claim}} for name, v in volumes.items()]
    secrets = [{"secretRef": {"name": name}} for name in config.secrets]
    container = pod["containers"][0] | _given({"volumeMounts": mounts, "envFrom": secrets})
    return pod | {"containers": [container]} | _given({"volumes": claims, "serviceAccountName": config.service_account})


def _probes(port: str) -> Spec:
    """Patient ones: a busy process answers late, and restarting it loses its results."""
    check = {"httpGet": {"path": "/health", "port": port}, "timeoutSeconds": 10}
    return {
        "startupProbe": check | {"periodSeconds": 2, "failureThreshold": 300},
        "readinessProbe": check | {"periodSeconds": 10, "failureThreshold": 12},
        "livenessProbe": check | {"periodSeconds": 20, "failureThreshold": 15},
    }


def _port(name: str, number: int) -> Spec:
    return {"name": name, "containerPort": number, "protocol": "TCP"}


def _dask_env(dask_config: Mapping[str, object]) -> dict[str, str]:
    return {"DASK_" + key.upper().replace(".", "__").replace("-", "_"): str(v) for key, v in dask_config.items()}


def _literal(value: object) -> str:
    """A user's text, kept from Kubernetes' expansion of $(NAME)."""
    return (str(value).lower() if isinstance(value, bool) else str(value)).replace("$", "$$")


def _given(fields: Spec) -> Spec:
    return {name: value for name, value in fields.items() if value}
