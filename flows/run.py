"""A finished run, as Python and Jupyter see it."""

import html
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

import msgspec
import pyarrow as pa

from sentimill.flows.folder import Manifest, read_manifest
from sentimill.pipeline import store
from sentimill.pipeline.errors import InputError
from sentimill.pipeline.labels import Prediction, predictions
from sentimill.pipeline.model import Labeller, load_model
from sentimill.pipeline.report.record import Records, Share, Shares
from sentimill.pipeline.report.wording import describe_records, describe_shares
from sentimill.pipeline.seeds.classes import CLASSES
from sentimill.pipeline.text.scan import scanner
from sentimill.pipeline.words import scan_texts

if TYPE_CHECKING:
    import dask.dataframe as dd
    import pandas as pd
    import pyarrow.dataset as ds


@dataclass(frozen=True)
class Output:
    """A folder with labels/."""

    url: str

    @cached_property
    def manifest(self) -> Manifest:
        return read_manifest(self.url)

    @property
    def classes(self) -> list[str]:
        columns = self._dataset().schema.names
        return [name for name in CLASSES if f"p_{name}" in columns]

    def labels(self, columns: Sequence[str] | None = None) -> "pd.DataFrame":
        """One row a post, in memory, with a `month` column. For more than fits, use `lazy_labels`."""
        return self._dataset().to_table(columns and list(columns)).to_pandas()

    def lazy_labels(self, columns: Sequence[str] | None = None) -> "dd.DataFrame":
        import dask.dataframe as dd

        return dd.read_parquet(f"{self.url}/labels", columns=columns and list(columns))

    def shares(self, by: str | None = None) -> list[Share]:
        """Class shares for all posts, or by `year`, `month`, `week`, `day` or a kept column."""
        from sentimill.flows.sharing import shares

        return shares(self, by)

    def _dataset(self) -> "ds.Dataset":
        import pyarrow.dataset as ds

        fs, path = store.locate(f"{self.url}/labels")
        months = ds.partitioning(pa.schema([("month", pa.string())]), flavor="hive")
        return ds.dataset(path, filesystem=fs, partitioning=months)


@dataclass(frozen=True)
class Predictions(Output):
    records: Records

    def summary(self) -> str:
        return f"{describe_records(self.records)}\nLabels: {store.redact(self.url)}/labels"


@dataclass(frozen=True)
class Run(Output):
    @cached_property
    def model(self) -> Labeller:
        return load_model(f"{self.url}/model")

    @cached_property
    def report(self) -> dict[str, Any]:
        """The content of report.json."""
        return msgspec.json.decode(store.read_bytes(f"{self.url}/report.json"))

    def predict(self, texts: str | Iterable[str | None]) -> list[Prediction]:
        """One prediction for each text, made in this process. `pandas.DataFrame(...)` turns them into a table."""
        card = self.model.card
        words, column = scan_texts([texts] if isinstance(texts, str) else texts, scanner(card.text), card.posts)
        return predictions(card, self.model.judge(words, column))

    def summary(self) -> str:
        url, verdict = store.redact(self.url), self.report.get("verdict")
        lines = [describe_records(msgspec.convert(self.report["records"], Records))]
        if shares := msgspec.convert(self.report.get("shares"), Shares | None):
            lines.append(describe_shares(shares.overall))
        lines += [f"{verdict['headline']}."] if verdict else []
        return "\n".join([*lines, f"Labels: {url}/labels", f"Report: {url}/report.html"])

    def _repr_html_(self) -> str:
        # In a frame, so that the page's style and the notebook's leave each other alone.
        page = html.escape(store.read_bytes(f"{self.url}/report.html").decode())
        return f'<iframe title="sentimill report" srcdoc="{page}" style="width:100%;height:42rem;border:0"></iframe>'


def load(run: Run | str | PathLike[str]) -> Run:
    """Open a finished run."""
    if isinstance(run, Run):
        return run
    opened = Run(store.absolute(run))
    if "model/model.json" not in opened.manifest.files:
        raise InputError(f"{run} holds the output of {opened.manifest.flow}, and no model. Give the --out of annotate.")
    return opened
