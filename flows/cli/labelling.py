"""The commands that label posts."""

from typing import Any

import click

from sentimill import flows
from sentimill.flows.cli.options import flow_options, inputs, learning_options, out_run


@click.command()
@click.option("--out", default="demo-run", show_default=True, metavar="RUN", help="The run folder to write.")
@flow_options
def demo(**arguments: Any) -> None:
    """Annotate a generated year of posts, offline."""
    click.echo(flows.demo(**arguments).summary())


@click.command()
@inputs
@out_run
@learning_options
@flow_options
def annotate(**arguments: Any) -> None:
    """Label every post, and report how far to trust the labels.

    INPUT is a file, folder, glob or fsspec URL.
    """
    click.echo(flows.annotate(**arguments).summary())


@click.command()
@click.argument("run")
@inputs
@click.option("--out", required=True, metavar="DIR", help="The folder in which to write labels/.")
@flow_options
def predict(**arguments: Any) -> None:
    """Label new posts with a finished run's model."""
    click.echo(flows.predict(**arguments).summary())


COMMANDS = (demo, annotate, predict)
