"""What a user says about a cluster on Kubernetes."""

import os
import re
from typing import Annotated, Any

import msgspec
import yaml
from msgspec import Meta, Struct

from sentimill.cluster.errors import ClusterError
from sentimill.cluster.tuning import LEAST_MEMORY_PER_WORKER

# The operator adds "-scheduler" to make a Service's name, which has at most 63 characters.
NAME = re.compile(r"[a-z]([-a-z0-9]{0,51}[a-z0-9])?")
PINNED_IMAGE = re.compile(r"\S+(@sha256:[0-9a-f]{64}|:(?!latest$)\w[\w.-]*)")
SECRET_VARIABLE = re.compile(r"(SECRET|PASSWORD|TOKEN|_KEY|CONNECTION_STRING)(?!.*_(FILE|PATH)$)", re.IGNORECASE)
SECRET_URL = re.compile(r"://[^/\s]*:[^/\s]*@|://\S*[?&][\w-]*(sig|signature|token)=", re.IGNORECASE)
UNITS = {"Mi": 2**20, "Gi": 2**30, "Ti": 2**40, "M": 10**6, "G": 10**9, "T": 10**12}


class Size(Struct, frozen=True, forbid_unknown_fields=True):
    """Both the request and the limit of a Pod. A worker runs one thread for each CPU."""

    cpu: Annotated[int, Meta(ge=1)] = 1
    memory: str = "2Gi"

    def __post_init__(self) -> None:
        if self.memory_bytes < LEAST_MEMORY_PER_WORKER * self.cpu:
            raise ValueError(f"{self.memory} is too little memory for {self.cpu} CPU: give 1Gi or more for each")

    @property
    def memory_bytes(self) -> int:
        match = re.fullmatch(r"(\d+(?:\.\d+)?)([MGT]i?)", self.memory)
        if not match:
            raise ValueError(f"memory is written like 2Gi or 1500Mi, not {self.memory}")
        return int(float(match[1]) * UNITS[match[2]])


class Volume(Struct, frozen=True, forbid_unknown_fields=True):
    """A PersistentVolumeClaim that many Pods can mount at once."""

    claim: str
    path: Annotated[str, Meta(pattern=r"^/.")]
    read_only: bool = False


class KubernetesConfig(Struct, frozen=True, forbid_unknown_fields=True):
    image: str
    name: str = "sentimill"
    namespace: str = "default"
    workers: Annotated[int, Meta(ge=1)] = 2
    max_workers: Annotated[int, Meta(ge=1)] | None = None
    worker: Size = Size()
    scheduler: Size = Size()
    runner: Size = Size(memory="4Gi")
    volumes: tuple[Volume, ...] = ()
    secrets: tuple[str, ...] = ()
    env: dict[str, str | int | bool] = {}
    image_pull_secrets: tuple[str, ...] = ()
    service_account: str | None = None
    node_selector: dict[str, str] = {}
    operator_namespace: str = "dask-operator"

    def __post_init__(self) -> None:
        if not PINNED_IMAGE.fullmatch(self.image):
            raise ValueError(
                f"the image {self.image} is not pinned, so Pods could run different versions: "
                "give a digest, or a tag other than latest"
            )
        if not NAME.fullmatch(self.name):
            raise ValueError("name is at most 53 lower-case letters, digits and hyphens, from a letter, to no hyphen")
        if self.max_workers is not None and self.max_workers < self.workers:
            raise ValueError("max_workers is less than workers")
        for name, value in self.env.items():
            if SECRET_VARIABLE.search(name) or SECRET_URL.search(str(value)):
                raise ValueError(
                    f"env would put {name} in plain resources: keep it in a Kubernetes Secret, and name that in secrets"
                )

    @property
    def most_workers(self) -> int:
        return self.max_workers or 4 * self.workers


def load_config(path: str | os.PathLike[str] | None = None, **overrides: Any) -> KubernetesConfig:
    """The YAML file at `path`, if any, with each override that is not None in place of its value there."""
    fields = _read_yaml(path) if path else {}
    fields |= {name: value for name, value in overrides.items() if value is not None}
    if "image" not in fields:
        raise ClusterError("No image: build one from cluster/Dockerfile, push it, and give it as --image or `image`.")
    try:
        return msgspec.convert(fields, KubernetesConfig)
    except msgspec.ValidationError as error:
        raise ClusterError(f"Bad Kubernetes config: {error}.") from None


def _read_yaml(path: str | os.PathLike[str]) -> dict[str, Any]:
    try:
        with open(path, "rb") as file:
            fields = yaml.safe_load(file) or {}
    except (OSError, yaml.YAMLError) as error:
        raise ClusterError(f"Cannot read the Kubernetes config: {error}") from None
    if not isinstance(fields, dict):
        raise ClusterError(f"{path} should hold `key: value` lines, such as `image: ...`.")
    return fields
