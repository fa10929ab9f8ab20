"""Checks, before any work, that a cluster runs our code and sees the same files as the client."""

import asyncio
import uuid
from collections.abc import Callable, Mapping
from typing import Any

from distributed import Client

from sentimill.cluster.errors import ClusterError
from sentimill.cluster.local import is_ours
from sentimill.pipeline import store

INPUTS_CHECKED = 8

SHARE = (
    "Use a store that the client and every worker reach, such as s3://, and give the workers its credentials "
    "in their own environment; or mount one folder at the same path on all of them."
)


def preflight(client: Client, inputs: Mapping[str, int], work: str) -> None:
    """`inputs` gives each file's size by its URL. `work` is a folder of the run, in which probes may be written."""
    if is_ours(client):
        return
    _check_versions(client)
    probe = f"{work}/probes/{uuid.uuid4().hex}"
    store.write_bytes(f"{probe}/client", b"probe")
    try:
        for worker, problem in _ask_workers(client, _find_problem, _some(inputs), probe).items():
            if problem:
                raise ClusterError(f"The worker at {worker} {store.redact(problem)}. {SHARE}")
    finally:
        store.remove(f"{work}/probes")


def _check_versions(client: Client) -> None:
    found: Any = client.get_versions(packages=["sentimill"])
    others = {f"The worker at {worker}": versions for worker, versions in found["workers"].items()}
    others["The scheduler"] = found["scheduler"]  # it unpacks our tasks
    ours = _software(found["client"])
    for who, versions in others.items():
        if (theirs := _software(versions)) != ours:
            raise ClusterError(
                f"{who} has {theirs}, and this client has {ours}. Install the same on the scheduler and every worker, "
                "or build their image from this version, and restart them."
            )


def _software(versions: Mapping[str, Any]) -> str:
    ours, python = versions["packages"]["sentimill"], versions["packages"]["python"].split(".")
    return f"{f'sentimill {ours}' if ours else 'no sentimill'} on Python {python[0]}.{python[1]}"


def _ask_workers(client: Client, question: Callable[..., Any], *args: object) -> dict[str, Any]:
    """A worker that leaves while being asked is no problem."""
    answers = {}
    for worker, answer in client.run(question, *args, on_error="return").items():
        if not isinstance(answer, Exception):
            answers[worker] = answer
        elif not isinstance(answer, OSError):
            raise ClusterError(f"The worker at {worker} cannot run sentimill: {answer!r}. Reinstall it there.")
    return answers


def _some(inputs: Mapping[str, int]) -> dict[str, int]:
    """One file from each of the first few folders."""
    by_folder = {url.rpartition("/")[0]: url for url in inputs}
    return {url: inputs[url] for url in list(by_folder.values())[:INPUTS_CHECKED]}


async def _find_problem(inputs: Mapping[str, int], probe: str) -> str | None:
    # In a thread, so that a slow store does not stop the worker's heartbeat.
    return await asyncio.to_thread(_try_files, inputs, probe)


def _try_files(inputs: Mapping[str, int], probe: str) -> str | None:
    attempt = ""
    try:
        for url, size in inputs.items():
            attempt = f"read the input {url}"
            fs, path = store.locate(url)
            fs.invalidate_cache()
            if (found := fs.size(path)) != size:
                return f"sees another file at {url}: it has {found} bytes there and {size} here"
        attempt = "see the file that the client just wrote to the output folder"
        store.read_bytes(f"{probe}/client")
        attempt = "write to the output folder"
        store.write_bytes(f"{probe}/{uuid.uuid4().hex}", b"probe")
    except Exception as error:  # each store has errors of its own
        return f"cannot {attempt} ({type(error).__name__}: {error})"
    return None
