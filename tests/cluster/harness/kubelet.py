"""Stands in for a node: runs each Pod's exact command and environment as a process with a loopback address of its own.

It runs no container, so the image, the user, the limits, the volumes and the network policy are not exercised.
"""

import base64
import itertools
import os
import re
import threading
from contextlib import suppress
from dataclasses import dataclass

from .processes import Program

# What the image would supply.
INHERITED = ("HOME", "LD_LIBRARY_PATH", "NUMBA_CACHE_DIR", "PYTHONDONTWRITEBYTECODE")


def expand(text, env):
    """Kubernetes' rule: $(NAME) is replaced if NAME is known, and $$ is one $."""
    return re.sub(r"\$\$|\$\((\w+)\)", lambda match: env.get(match[1], match[0]) if match[1] else "$", text)


@dataclass
class Started:
    program: Program
    ip: str
    status: dict | None = None


class Kubelet:
    def __init__(self, plane):
        self.plane = plane
        self.pods = {}
        self._addresses = (f"127.0.77.{host}" for host in itertools.count(2))
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._thread.join()
        for started in self.pods.values():
            started.program.kill()

    def _run(self):
        while not self._stop.wait(0.2):
            wanted = {pod["metadata"]["name"]: pod for pod in self.plane.list("pods")}
            for name in self.pods.keys() - wanted.keys():
                self.pods[name].program.kill()
            for name, pod in wanted.items():
                if name not in self.pods:
                    self.pods[name] = self._start(pod)
                self._report(pod, self.pods[name])

    def _start(self, pod):
        name, ip = pod["metadata"]["name"], next(self._addresses)
        (container,) = pod["spec"]["containers"]
        env = self._environment(container, {"status.podIP": ip})
        command = [expand(part, env) for part in container["command"] + container["args"]]
        for service in self.plane.list("services"):
            if service["spec"]["selector"].items() <= pod["metadata"]["labels"].items():
                draft = self.plane.folder / "record"
                draft.write_text(ip)
                draft.replace(self.plane.folder / "dns" / service["metadata"]["name"])
        home = self.plane.folder / name
        home.mkdir()
        node = {key: os.environ[key] for key in INHERITED if key in os.environ}
        node |= {key: self.plane.env[key] for key in ("PYTHONPATH", "CLUSTER_DNS")} | {"TMPDIR": str(home)}
        return Started(Program(command, home / "log", node | env), ip)

    def _environment(self, container, fields):
        secrets = {secret["metadata"]["name"]: secret["data"] for secret in self.plane.list("secrets")}
        env = {}
        for source in container.get("envFrom", []):
            env |= {key: base64.b64decode(text).decode() for key, text in secrets[source["secretRef"]["name"]].items()}
        for variable in container["env"]:
            source = variable.get("valueFrom")
            env[variable["name"]] = (
                fields[source["fieldRef"]["fieldPath"]] if source else expand(variable["value"], env)
            )
        return env

    def _report(self, pod, started):
        code = started.program.process.poll()
        ready = code is None and self._probe(pod["spec"]["containers"][0], started.ip)
        kinds = ("PodScheduled", "Initialized", "ContainersReady", "Ready")
        status = {
            "phase": {None: "Running", 0: "Succeeded"}.get(code, "Failed"),
            "conditions": [{"type": kind, "status": str(ready or "Ready" not in kind)} for kind in kinds],
        }
        if code is not None and pod["spec"]["restartPolicy"] == "Always":
            status["phase"] = "Running"  # a real node would restart it; here it stays down, and unready
        if status != started.status:
            self.plane.patch(f"{self.plane.path('pods')}/{pod['metadata']['name']}/status", {"status": status})
            started.status = status

    def _probe(self, container, ip):
        if "readinessProbe" not in container:
            return True
        request = container["readinessProbe"]["httpGet"]
        (port,) = [port["containerPort"] for port in container["ports"] if port["name"] == request["port"]]
        with suppress(Exception):
            return self.plane.http.get(f"http://{ip}:{port}{request['path']}", timeout=5).is_success
        return False
