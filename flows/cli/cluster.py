"""`sentimill cluster ...`."""

import signal
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import IO, Any

import click

from sentimill.cluster.errors import ClusterError


@click.group()
def cluster() -> None:
    """Start a cluster here, or on Kubernetes."""


@cluster.command()
@click.option("--workers", type=int, help="Worker processes. Default: one for each CPU that memory allows.")
@click.option("--port", type=click.IntRange(0, 65535), default=8786, show_default=True, help="0 picks a free one.")
@click.option("--keyless", is_flag=True, help="Plain tcp://, through which any user of this machine can run code.")
def local(workers: int | None, port: int, keyless: bool) -> None:
    """Keep a cluster running on loopback until Ctrl-C, and print its address for --scheduler."""
    from sentimill.cluster.keys import key_left_for_owner
    from sentimill.cluster.local import local_client
    from sentimill.cluster.settings import ClusterSettings

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        client = stack.enter_context(local_client(workers, ClusterSettings(), port=port, keyless=keyless))
        address = client.scheduler_info()["address"]
        if not keyless:
            stack.enter_context(key_left_for_owner(client.security, int(address.rpartition(":")[2])))
        click.echo(f"Workers: {len(client.nthreads())}\nDashboard: {client.dashboard_link}", err=True)
        click.echo(address)
        while client.status == "running":
            time.sleep(1)


def _naming(command: Callable[..., None]) -> Callable[..., None]:
    command = click.option("--namespace", help="Default: the config's, or default.")(command)
    command = click.option("--name", help="The resources' name. Default: the config's, or sentimill.")(command)
    return click.option("--config", metavar="FILE", help="YAML with image, resources, storage and secrets.")(command)


def _writing(command: Callable[..., None]) -> Callable[..., None]:
    command = click.option("--apply", is_flag=True, help="Create them, in your kubeconfig's current context.")(command)
    command = click.option("--to", type=click.File("w"), help="Write them here, not to standard output.")(command)
    return _naming(click.option("--image", help="A build of cluster/Dockerfile, with a tag or digest.")(command))


@cluster.command()
@_writing
def kubernetes(config: str | None, to: IO[str] | None, apply: bool, **overrides: str | None) -> None:
    """Write a DaskCluster, its DaskAutoscaler and a NetworkPolicy."""
    from sentimill.cluster.kubernetes.config import load_config
    from sentimill.cluster.kubernetes.resources import cluster_resources

    chosen = load_config(config, **overrides)
    _deliver(cluster_resources(chosen), to, apply)
    if apply:
        click.echo(
            f"Reach it with: kubectl port-forward -n {chosen.namespace} service/{chosen.name}-scheduler 8786 8787\n"
            "Then give any command: --scheduler tcp://127.0.0.1:8786",
            err=True,
        )


@cluster.command()
@_writing
@click.argument("arguments", nargs=-1, required=True, metavar="-- INPUT... --out RUN [OPTIONS OF ANNOTATE]")
def job(config: str | None, to: IO[str] | None, apply: bool, arguments: Sequence[str], **overrides: str | None) -> None:
    """Write a DaskJob that runs one annotate and then removes its cluster, and a NetworkPolicy."""
    from sentimill.cluster.kubernetes.config import load_config
    from sentimill.cluster.kubernetes.resources import check_reachable, job_resources
    from sentimill.flows.settings import load_settings, parse_change

    chosen = load_config(config, **overrides)
    resources = job_resources(chosen, arguments)
    given = _parse_annotate(arguments)
    if given["workers"] is not None or given["scheduler"]:
        raise ClusterError(
            "A job brings its own cluster: drop --workers and --scheduler, and set the config's workers."
        )
    check_reachable(chosen, given["out"], write=True)
    settings_file = (
        given["config"] if given["config"] and not given["config"].replace("-", "_").isidentifier() else None
    )
    load_settings(None if settings_file else given["config"], dict(map(parse_change, given["changes"])))
    for place in filter(None, (*given["inputs"], *(given["labels"] or ()), settings_file)):
        check_reachable(chosen, place)
    _deliver(resources, to, apply)
    if apply:
        click.echo(f"Follow it with: kubectl logs -f -n {chosen.namespace} {chosen.name}-runner", err=True)


@cluster.command()
@_naming
def delete(config: str | None, name: str | None, namespace: str | None) -> None:
    """Delete a cluster or a job, with its autoscaler and policy. Runs and volumes stay."""
    from sentimill.cluster.kubernetes import deploy
    from sentimill.cluster.kubernetes.config import load_config

    chosen = load_config(config, name=name, namespace=namespace, image="unused:0")
    kinds = deploy.delete(chosen.name, chosen.namespace)
    if not kinds:
        raise ClusterError(f"Nothing of ours is named {chosen.name} in {chosen.namespace}: check --name, --namespace.")
    click.echo(f"Deleted {', '.join(kinds)} {chosen.name}.", err=True)


COMMANDS = (cluster,)


def _parse_annotate(arguments: Sequence[str]) -> dict[str, Any]:
    """So that a mistake shows now, and not in a Pod's log."""
    root = click.get_current_context().find_root()
    assert isinstance(root.command, click.Group)
    annotate = root.command.get_command(root, "annotate")
    assert annotate
    return annotate.make_context("annotate", list(arguments), parent=root).params


def _deliver(resources: Sequence[dict[str, Any]], to: IO[str] | None, apply: bool) -> None:
    from sentimill.cluster.kubernetes.resources import to_yaml

    if to or not apply:
        (to or sys.stdout).write(to_yaml(resources))
    if apply:
        from sentimill.cluster.kubernetes import deploy

        deploy.apply(resources)
        click.echo(f"Created {', '.join(resource['kind'] for resource in resources)}.", err=True)
