"""The commands that look into a finished run."""

from typing import Any

import click

from sentimill.flows.cli.options import settings_options

as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


@click.command()
@click.argument("run")
@click.argument("labelled", nargs=-1, required=True)
@click.option("--label-column", metavar="NAME", help="The column of labels, if it is not found.")
@as_json
@settings_options
def evaluate(as_json: bool, **arguments: Any) -> None:
    """Score a run against people's labels, beside the baselines."""
    from sentimill.flows.evaluation import evaluate

    result = evaluate(**arguments)
    click.echo(to_json(result) if as_json else str(result))


@click.command(context_settings={"ignore_unknown_options": True})  # A post may begin with a dash.
@click.argument("run")
@click.argument("text")
@as_json
def explain(run: str, text: str, as_json: bool) -> None:
    """Show the words and markers behind a text's label."""
    from sentimill.flows.explanation import explain

    result = explain(run, text)
    click.echo(to_json(result) if as_json else str(result))


@click.command()
@click.argument("run")
@click.option("-n", "--size", "n", type=click.IntRange(min=1), default=500, show_default=True, help="How many posts.")
@click.option("--to", required=True, metavar="FILE", help="A new .csv, .xlsx or .jsonl file.")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="Another seed draws other posts.")
@click.option("--input", "inputs", multiple=True, metavar="INPUT", help="Where the run's inputs are now, if moved.")
def sample(**arguments: Any) -> None:
    """Draw a random sample for people to label.

    It comes back through `annotate --labels FILE`, which then corrects the class shares.
    """
    from sentimill.flows.sampling import sample

    click.echo(
        f"Wrote {sample(**arguments):,} posts to {arguments['to']}. Fill in `label` from the top down with negative, "
        "neutral, positive or unsure, keep the other columns, and give the file to `annotate --labels`."
    )


@click.command()
@click.argument("run")
@click.option("--by", metavar="WHAT", help="year, month, week, day, or a kept column.  [default: all posts]")
@as_json
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
def shares(run: str, by: str | None, as_json: bool, as_csv: bool) -> None:
    """Print class shares: with 95% intervals, if the run had a labelled sample."""
    from sentimill.flows.sharing import shares
    from sentimill.pipeline.report.share_blocks import NOTES, share_table

    rows = shares(run, by)
    table = share_table(rows, by or "group")
    click.echo(to_json(rows) if as_json else table.csv() if as_csv else table.plain(), nl=as_json or not as_csv)
    for basis in sorted({row.basis for row in rows} & NOTES.keys()):
        click.echo(f"{basis}: {NOTES[basis]}", err=True)
    if rows and "neutral" not in rows[0].share:
        click.echo("There are two classes, so neutral posts were forced to a side.", err=True)


def to_json(value: object) -> bytes:
    import msgspec

    return msgspec.json.format(msgspec.json.encode(value), indent=1)


COMMANDS = (evaluate, explain, sample, shares)
