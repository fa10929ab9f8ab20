"""The commands that learn month by month, and that run a paper's experiments."""

from typing import Any

import click

from sentimill import flows
from sentimill.flows.cli.options import flow_options, inputs


@click.command()
@click.argument("name")
@inputs
@click.option("--out", required=True, metavar="DIR", help="The folder for report.html, its tables and its figures.")
@click.option("--labels", metavar="FILE", help="Your own labels: label and text, or label and id.")
@click.option("--label-column", metavar="NAME", help="Your own labels, in a column of the input.")
@flow_options
def study(**arguments: Any) -> None:
    """Run a published experiment on your posts.

    NAME is kdd17-batch, kdd17-stream, gupta18, or a YAML file like theirs. --set study.KEY=VALUE changes its plan.
    """
    click.echo(flows.study(**arguments).summary())


COMMANDS = (study,)
