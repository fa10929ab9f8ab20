"""The commands that look at inputs and write labels to a file."""

from typing import Any

import click

from sentimill.flows.cli.options import flow_options, inputs
from sentimill.flows.cli.review import as_json, to_json


@click.command()
@inputs
@as_json
@flow_options
def inspect(as_json: bool, **arguments: Any) -> None:
    """Show an input's format, columns, rows, months and seed yield. Nothing is written."""
    from sentimill.flows.inspection import inspect

    result = inspect(**arguments)
    click.echo(to_json(result) if as_json else str(result))


@click.command()
@click.argument("run")
@click.option("--to", required=True, metavar="FILE", help="A .csv, .jsonl or .xlsx file.")
@click.option("--text/--no-text", default=True, help="--no-text leaves out the text and all kept columns, for sharing.")
@click.option("--input", "inputs", multiple=True, metavar="INPUT", help="Where the run's inputs are, if they moved.")
def export(**arguments: Any) -> None:
    """Write a run's labels, with the posts' text, to one file."""
    from sentimill.flows.exporting import export
    from sentimill.pipeline.store import redact

    click.echo(f"Wrote {export(**arguments):,} posts to {redact(arguments['to'])}.")


COMMANDS = (inspect, export)
