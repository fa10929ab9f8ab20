"""The commands that look into a finished run."""

from typing import Any

import click

from sentimill import flows
from sentimill.flows.cli.options import as_json, cluster_options, moved_inputs, settings_options, show


@click.command()
@click.argument("run")
@click.argument("labelled", nargs=-1, required=True)
@click.option("--label-column", metavar="NAME", help="The column of labels, if it is not found.")
@as_json
@cluster_options
@settings_options
def evaluate(as_json: bool, **arguments: Any) -> None:
    """Score a run against people's labels, beside the baselines."""
    show(flows.evaluate(**arguments), as_json)


@click.command(context_settings={"ignore_unknown_options": True})  # A post may begin with a dash.
@click.argument("run")
@click.argument("text")
@as_json
def explain(run: str, text: str, as_json: bool) -> None:
    """Show the words and markers behind a text's label."""
    show(flows.explain(run, text), as_json)


@click.command()
@click.argument("run")
@click.option("-n", "--size", "n", type=click.IntRange(min=1), default=500, show_default=True, help="How many posts.")
@click.option("--to", required=True, metavar="FILE", help="A new .csv, .xlsx or .jsonl file.")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="Another seed draws other posts.")
@click.option("--since", metavar="YYYY-MM", help="Draw only from this month on, to add to an earlier sample.")
@moved_inputs
def sample(**arguments: Any) -> None:
    """Draw a random sample for people to label.

    It comes back through `annotate --labels FILE`, which then corrects the class shares.
    """
    from sentimill.pipeline.store import redact

    click.echo(
        f"Wrote {flows.sample(**arguments):,} posts to {redact(arguments['to'])}. Fill in `label` from the top "
        "down with negative, neutral, positive or unsure, keep the other columns, and give the file to "
        f"`annotate --labels`{', beside the earlier sample' if arguments['since'] else ''}."
    )


@click.command()
@click.argument("run")
@click.option("--by", metavar="WHAT", help="year, month, week, day, or a kept column.  [default: all posts]")
@as_json
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
def shares(run: str, by: str | None, as_json: bool, as_csv: bool) -> None:
    """Print class shares, overall or by period or column.

    They are corrected, with 95% intervals, if the run had a labelled sample.
    """
    from sentimill.pipeline.report.share_blocks import NOTES, share_table

    rows = flows.shares(run, by)
    table = share_table(rows, by or "group")
    if as_csv and not as_json:
        click.echo(table.csv(), nl=False)
    else:
        show(rows if as_json else table.plain(), as_json)
    for basis in sorted({row.basis for row in rows} & NOTES.keys()):
        click.echo(f"{basis}: {NOTES[basis]}", err=True)
    if rows and "neutral" not in rows[0].share:
        click.echo("There are two classes, so neutral posts were forced to a side.", err=True)


COMMANDS = (evaluate, explain, sample, shares)
