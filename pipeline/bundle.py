"""Frozen dataclasses of arrays that can be saved, and summed in a tree."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from sentimill.pipeline import store


@dataclass(frozen=True)
class Bundle:
    def __add__(self, other: Self) -> Self:
        """Field by field. For boolean arrays that is "or"."""
        return type(self)(*(getattr(self, field.name) + getattr(other, field.name) for field in fields(self)))

    def save(self, url: str) -> None:
        store.write_arrays(url, {field.name: np.asarray(getattr(self, field.name)) for field in fields(self)})

    @classmethod
    def load(cls, url: str, *, copy: bool = False) -> Self:
        return cls(**{name: np.array(array) if copy else array for name, array in store.read_arrays(url).items()})
