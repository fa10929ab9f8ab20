"""Imported first by the command line's own processes, which never meet a DataFrame.

Arrow imports pandas to see whether a value is a Series, and that costs a tenth of a run on a million posts.
It asks only once, so it is made to ask while pandas is hidden.
"""

import sys

import pyarrow as pa


class _NoPandas:
    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name == "pandas":
            raise ImportError(name)


sys.meta_path.insert(0, _NoPandas())
pa.array([0])
del sys.meta_path[0]
