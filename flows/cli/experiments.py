"""The commands that learn month by month, and that run a paper's experiments."""

from typing import Any

import click

from sentimill import flows
from sentimill.flows.cli.options import flow_options, inputs, label_options, learning_options, out_run


@click.command()
@inputs
@out_run
@click.option("--history", metavar="none|all|N", help="The months that a month's model learns from.  [default: 3]")
@click.option(
    "--evaluation",
    type=click.Choice(["prequential", "holdout"]),
    help="prequential, the default, tests on all of the next month's labels; holdout on a part that never trains.",
)
@learning_options
@flow_options
def stream(**arguments: Any) -> None:
    """Label each month with a model that has seen no later one.

    Run it again with new months' files, and only they are worked on.
    """
    click.echo(flows.stream(**arguments).summary())


@click.command()
@click.argument("name")
@inputs
@click.option("--out", required=True, metavar="DIR", help="The folder for report.html, its tables and its figures.")
@label_options
@flow_options
def study(**arguments: Any) -> None:
    """Run a published experiment on your posts.

    NAME is kdd17-batch, kdd17-stream, gupta18, or a YAML file like theirs. --set study.KEY=VALUE changes its plan.
    """
    click.echo(flows.study(**arguments).summary())


COMMANDS = (stream, study)
