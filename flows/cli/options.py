"""The options that several commands share."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import wraps
from importlib import import_module
from typing import Any

import click

from sentimill.cluster.launcher import head_start
from sentimill.flows import task_modules

Command = Callable[..., None]
LEAN, WARM = "sentimill.flows.cli.lean", "sentimill.flows.cli.warm"

_READING = {
    "text_column": click.option("--text-column", metavar="NAME", help="The column of text, if it is not found."),
    "id_column": click.option("--id-column", metavar="NAME", help="The column of ids."),
    "time_column": click.option("--time-column", metavar="NAME", help="The column of times."),
    "encoding": click.option("--encoding", metavar="NAME", help="The files' encoding, such as cp1252."),
    "date_order": click.option("--date-order", type=click.Choice(["day-first", "month-first"]), help="For 03/04/2022."),
    "strict": click.option("--strict", is_flag=True, default=None, help="Stop at the first unreadable record."),
}


def stack(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


inputs = click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
moved_inputs = click.option(
    "--input", "inputs", multiple=True, metavar="INPUT", help="Where the run's inputs are, if they moved."
)
out_run = click.option("--out", required=True, metavar="RUN", help="The run folder to write.")
threshold = click.option(
    "--threshold", type=float, help="The confidence at which a prediction becomes a label too.  [default: 0.9]"
)
label_options = stack(
    click.option(
        "--labels",
        multiple=True,
        callback=lambda context, option, files: list(files) or None,
        metavar="FILE",
        help="Your own labels: label and text, or label and id. Repeat it for more files.",
    ),
    click.option("--label-column", metavar="NAME", help="Your own labels, in a column of the input."),
)
learning_options = stack(
    click.option(
        "--method",
        type=click.Choice(["best", "self-learning", "co-training"]),
        help="best, the default, runs both and labels with the better.",
    ),
    threshold,
    click.option("--rounds", type=int, help="At most this many rounds.  [default: 5]"),
    label_options,
    click.option("--neutral", is_flag=True, default=None, help="Three classes, even without neutral labels."),
)


def show(result: object, as_json: bool) -> None:
    import msgspec

    click.echo(msgspec.json.format(msgspec.json.encode(result), indent=1) if as_json else str(result))


def settings_options(command: Command) -> Command:
    """--config, --set and the reader's flags. The command gets `config` and `settings`."""

    @stack(
        *_READING.values(),
        click.option("--config", metavar="NAME|FILE", help="Settings: a YAML file, or a shipped one such as paper."),
        click.option("--set", "changes", multiple=True, metavar="KEY=VALUE", help="Change one setting."),
    )
    @wraps(command)
    def with_settings(changes: tuple[str, ...], **arguments: Any) -> None:
        from sentimill.flows.settings import parse_change

        flags = {f"read.{name}": arguments.pop(name) for name in _READING}
        settings = dict(map(parse_change, changes)) | {name: flag for name, flag in flags.items() if flag is not None}
        command(settings=settings, **arguments)

    return with_settings


def cluster_options(command: Command) -> Command:
    """--workers and --scheduler. Local workers do their imports while this process does its own."""

    @stack(
        click.option(
            "--workers", type=click.IntRange(min=1), metavar="N", help="Local workers.  [default: as many as fit]"
        ),
        click.option("--scheduler", metavar="ADDRESS", help="Use a running Dask scheduler."),
    )
    @wraps(command)
    def with_cluster(**arguments: Any) -> None:
        modules = task_modules(bool(arguments.get("labels") or arguments.get("label_column")))
        with nullcontext() if arguments["scheduler"] else head_start((LEAN, *modules, WARM)):
            import_module(LEAN)
            command(**arguments)

    return with_cluster


# Everything in `sentimill.flows.job.Options` but the client.
flow_options = stack(
    click.option("--keep", multiple=True, metavar="COLUMN", help="Carry an input column through; text is the post."),
    cluster_options,
    settings_options,
)
