"""One corpus and one set of settings, whose labels every disturbed run must reproduce."""

import sys
from pathlib import Path

import fsspec
import pyarrow.dataset as ds

from .processes import Program

# Several shards, and no early stop, so that every stage is there to be disturbed.
SETTINGS = {"read.split_bytes": 100_000, "learning.rounds": 2}
FLAGS = [part for name, value in SETTINGS.items() for part in ("--set", f"{name}={value}")]


def outcome(run, fs=None):
    """The labels, in their order on disk, and the model's bytes."""
    fs, run = fs or fsspec.filesystem("file"), str(run).removeprefix("s3://")
    labels = ds.dataset(f"{run}/labels", filesystem=fs, partitioning="hive").to_table()
    return labels.combine_chunks(), fs.cat_file(f"{run}/model/weights.arrow")


def stages(log):
    """The names of the stages that ran, from their lines of progress."""
    return [line[:12].strip() for line in log.splitlines() if " tasks, " in line]


def halting(point, arguments, log, **options):
    """The command line, in a process that prints `halted` at `point` and goes no further. See halt.py."""
    return Program([sys.executable, "-P", Path(__file__).with_name("halt.py"), point, *arguments], log, **options)
