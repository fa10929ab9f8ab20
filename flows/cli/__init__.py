"""The command line. Each command is a thin call of one function of `sentimill.flows`, imported when it runs."""

import errno
import gc
import logging
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

import click

from sentimill.cluster.errors import ClusterError
from sentimill.flows.cli import cluster, experiments, files, labelling, review, transfer
from sentimill.pipeline.errors import InputError


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="sentimill")
def commands() -> None:
    """Sentiment labels for millions of posts from few or no human labels, and how far to trust them."""


for command in (
    *labelling.COMMANDS,
    *transfer.COMMANDS,
    *experiments.COMMANDS,
    *files.COMMANDS,
    *review.COMMANDS,
    *cluster.COMMANDS,
):
    commands.add_command(command)


def program() -> None:
    """`main`, in a process of its own."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, on the cores that workers start on
    gc.set_threshold(100_000)  # imports make many objects and no garbage
    try:
        main()
    finally:
        gc.freeze()  # so that the exit need not walk them all either


def main(arguments: Sequence[str] | None = None) -> None:
    """Exits with 0 when done, 2 for bad input or settings, and 1 for anything else."""
    logger, handler = logging.getLogger("sentimill"), logging.StreamHandler()
    handler.setFormatter(logging.Formatter("Warning: %(message)s"))
    logger.addHandler(handler)
    try:
        commands(arguments, "sentimill")
    except (InputError, ClusterError) as error:
        _fail(str(error), 2)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            _fail("The disk is full. Free some space (see `sentimill space`) and run again: the run resumes.", 1)
        _fail(f"{type(error).__name__}: {error}", 1)
    except Exception as error:
        if type(error).__name__ != "KilledWorker":  # by name, so that --help need not import Dask
            raise
        _fail("A task killed its worker again and again, likely for lack of memory. Try fewer --workers.", 1)
    finally:
        logger.removeHandler(handler)


def _fail(message: str, status: int) -> NoReturn:
    from sentimill.pipeline.store import redact

    click.echo(f"Error: {redact(message)}", err=True)
    sys.exit(status)
