"""DataFrames of pandas, Polars or Dask, known by what they can do, so that none of these is imported."""

from typing import Any

import pyarrow as pa

from sentimill.pipeline.read.values import from_objects

POST_BYTES, PARTITION_BYTES = 100, 2**24


def is_frame(inputs: Any) -> bool:
    return isinstance(inputs, pa.Table) or hasattr(inputs, "columns") or hasattr(inputs, "to_frame")


def is_lazy(frame: Any) -> bool:
    return hasattr(frame, "to_delayed")


def frame_bytes(inputs: Any) -> int:
    """Roughly, and without computing anything. Nothing for inputs that are files."""
    if not is_frame(inputs):
        return 0
    return inputs.npartitions * PARTITION_BYTES if is_lazy(inputs) else len(inputs) * POST_BYTES


def as_table(frame: Any) -> pa.Table:
    if isinstance(frame, pa.Table):
        return frame
    if hasattr(frame, "to_frame"):
        frame = frame.to_frame("text")
    if not hasattr(frame, "reset_index"):
        return pa.table(frame)  # Polars, and others that speak Arrow
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    return pa.Table.from_arrays([_as_array(column) for _, column in frame.items()], list(map(str, frame.columns)))


def _as_array(column: Any) -> pa.Array:
    try:
        return pa.array(column)
    except (pa.ArrowException, UnicodeError, OverflowError, TypeError):  # values of several types
        return from_objects(column.astype(object).where(column.notna(), None).tolist())
