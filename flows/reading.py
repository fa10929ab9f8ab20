"""Planning the splits of any input: files, or a pandas or Dask DataFrame."""

from __future__ import annotations

import logging
import os
import uuid
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, Any

from sentimill.pipeline.errors import InputError
from sentimill.pipeline.read.columns import Request
from sentimill.pipeline.read.decoding import check_encoding
from sentimill.pipeline.read.frames import as_table, is_frame, is_lazy
from sentimill.pipeline.read.inputs import InputFile, list_files
from sentimill.pipeline.read.posts import Posts, Wanted, join
from sentimill.pipeline.read.settings import ReadSettings
from sentimill.pipeline.read.splits import (
    MANY_FILES,
    Split,
    file_splits,
    finished_splits,
    read_pieces,
    read_split,
    table_splits,
    whole,
    whole_file_splits,
)
from sentimill.pipeline.read.tally import ReadTally, cautions, check_whole, merge

if TYPE_CHECKING:
    from distributed import Client

Inputs = Any  # one or several paths, folders, globs, URLs or InputFiles; or a DataFrame or an Arrow table
FRAME = "DataFrame"


@dataclass(frozen=True)
class Plan:
    splits: list[Split]  # in input order
    files: list[InputFile]  # none for a DataFrame


def list_inputs(inputs: Inputs) -> list[InputFile]:
    """The files that `inputs` stands for; none for a DataFrame."""
    if is_frame(inputs):
        return []
    given = list(inputs) if isinstance(inputs, list | tuple) else [inputs]
    if given and all(isinstance(one, InputFile) for one in given):
        return given
    if not all(isinstance(one, str | os.PathLike) and os.fspath(one) for one in given):
        raise InputError("An input must be a path, folder, glob or URL, a list of those, or one DataFrame.")
    return list_files([os.fspath(one) for one in given])


def plan_splits(
    inputs: Inputs,
    settings: ReadSettings,
    wanted: Wanted,
    work: str | None,
    client: Client | None,
    is_done: Callable[[str], bool] = lambda key: False,
) -> Plan:
    """Cut the inputs into bounded splits, on the workers if there is a `client`.

    Text that cannot be read in place is copied into `work`: remove it afterwards. Without `work` such a file is one
    split, to be read with `read_pieces`. A file whose every key `is_done` is not opened, and its splits are empty.
    """
    check_encoding(settings.encoding)
    request = Request(settings, wanted)
    if is_frame(inputs):
        return Plan(_frame_splits(inputs, request, work, client), [])
    files = list_inputs(inputs)
    many = len(files) > MANY_FILES
    groups: list[list[Split] | InputFile] = []
    for small, some in groupby(files, lambda file: many and whole(file).weight <= settings.split_bytes):
        if small:
            groups.append(whole_file_splits(list(some), request))
        else:
            groups += [finished_splits(file, request, is_done) or file for file in some]
    cut = iter(_cut_files([file for file in groups if isinstance(file, InputFile)], request, work, client))
    splits = [split for group in groups for split in (next(cut) if isinstance(group, InputFile) else group)]
    return Plan(splits, files)


def total_tally(tallies: Sequence[ReadTally], settings: ReadSettings) -> ReadTally:
    """Add up the splits' tallies, refuse an input that is too damaged, and warn of the rest."""
    tally = merge(tallies)
    check_whole(tally, settings)
    for line in cautions(tally):
        logging.getLogger("sentimill").warning(line)
    return tally


def read_all(inputs: Inputs, settings: ReadSettings, wanted: Wanted) -> Posts:
    """Read small inputs in this process. A labelled file is not refused for its dates."""
    check_encoding(settings.encoding)
    request = Request(settings, replace(wanted, times=wanted.times and wanted.label is None))
    if is_frame(inputs):
        splits = table_splits(as_table(inputs.compute() if is_lazy(inputs) else inputs), FRAME, request, None)
    else:
        splits = whole_file_splits(list_inputs(inputs), request)
    posts = join([read_split(split) for split in splits], wanted)
    return Posts(posts.table, total_tally([posts.tally], settings))


def stream_posts(files: list[InputFile], settings: ReadSettings, wanted: Wanted) -> Iterator[Posts]:
    """Inputs of any size, a few megabytes at a time, in this process and with nothing written."""
    for split in whole_file_splits(files, Request(settings, wanted)):
        yield from read_pieces(split)


def _cut_files(files: list[InputFile], request: Request, work: str | None, client: Client | None) -> list[list[Split]]:
    cut = partial(file_splits, request=request, work=work)
    if client is None or not files:
        return list(map(cut, files))
    results = client.gather(client.map(partial(_attempt, cut), files, key=f"cut-{uuid.uuid4().hex}", pure=False))
    for result in results:
        if isinstance(result, InputError):
            raise result
    return results


def _attempt(cut: Callable[[InputFile], list[Split]], file: InputFile) -> list[Split] | InputError:
    # Returned, so that the first file's mistake is the one reported, whichever worker is fastest.
    try:
        return cut(file)
    except InputError as error:
        return error


def _frame_splits(frame: Any, request: Request, work: str | None, client: Client | None) -> list[Split]:
    if not is_lazy(frame):
        return _partition_splits(frame, FRAME, request, work)
    import dask

    jobs = [
        dask.delayed(_partition_splits)(partition, f"{FRAME}-{number}", dask.delayed(request, traverse=False), work)
        for number, partition in enumerate(frame.to_delayed())
    ]
    return [split for splits in dask.compute(*jobs, scheduler=client or "sync") for split in splits]


def _partition_splits(frame: Any, name: str, request: Request, work: str | None) -> list[Split]:
    return table_splits(as_table(frame), name, request, work)
