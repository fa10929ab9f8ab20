"""The commands that look at inputs, write labels to a file, and measure a run's folder."""

from typing import Any

import click

from sentimill import flows
from sentimill.flows.cli.options import as_json, flow_options, inputs, moved_inputs, show


@click.command()
@inputs
@as_json
@flow_options
def inspect(as_json: bool, **arguments: Any) -> None:
    """Show an input's format, columns, rows, months and seed yield. Nothing is written."""
    show(flows.inspect(**arguments), as_json)


@click.command()
@click.argument("run")
@click.option("--to", required=True, metavar="FILE", help="A .csv, .jsonl or .xlsx file.")
@click.option("--text/--no-text", default=True, help="--no-text leaves out the text and all kept columns, for sharing.")
@moved_inputs
def export(**arguments: Any) -> None:
    """Write a run's labels, with the posts' text, to one file."""
    from sentimill.pipeline.store import redact

    click.echo(f"Wrote {flows.export(**arguments):,} posts to {redact(arguments['to'])}.")


@click.command()
@click.argument("runs", nargs=-1, required=True, metavar="RUN...")
@click.option("--clear", is_flag=True, help="Delete shards and unfinished work. Labels, model and report stay.")
def space(runs: tuple[str, ...], clear: bool) -> None:
    """Show the space that a run's results and shards take."""
    for run in runs:
        click.echo(flows.space(run, clear=clear).summary())


COMMANDS = (inspect, export, space)
