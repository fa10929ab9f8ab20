"""The flows: each applies the pipeline to a corpus on Dask.

They are imported when first used, so that `--help` and a worker's start pay only for what they need.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sentimill.flows.annotation import annotate as annotate
    from sentimill.flows.annotation import demo as demo
    from sentimill.flows.dense.doc2vec import doc2vec as doc2vec
    from sentimill.flows.evaluation import evaluate as evaluate
    from sentimill.flows.explanation import explain as explain
    from sentimill.flows.exporting import export as export
    from sentimill.flows.inspection import inspect as inspect
    from sentimill.flows.prediction import predict as predict
    from sentimill.flows.run import Run as Run
    from sentimill.flows.run import load as load
    from sentimill.flows.sampling import sample as sample
    from sentimill.flows.sharing import shares as shares
    from sentimill.flows.streaming import stream as stream
    from sentimill.flows.studies.study import study as study
    from sentimill.flows.transfer_learning import transfer as transfer
    from sentimill.flows.usage import space as space
    from sentimill.pipeline.errors import InputError as InputError


_MODULES = {
    "InputError": "pipeline.errors",
    "Run": "flows.run",
    "annotate": "flows.annotation",
    "demo": "flows.annotation",
    "doc2vec": "flows.dense.doc2vec",
    "evaluate": "flows.evaluation",
    "explain": "flows.explanation",
    "export": "flows.exporting",
    "inspect": "flows.inspection",
    "sample": "flows.sampling",
    "shares": "flows.sharing",
    "space": "flows.usage",
    "stream": "flows.streaming",
    "study": "flows.studies.study",
    "transfer": "flows.transfer_learning",
    "load": "flows.run",
    "predict": "flows.prediction",
}
__all__ = list(_MODULES)


def task_modules(labels: bool = False) -> tuple[str, ...]:
    """What local workers import before they fork. Given `labels` bring scikit-learn, which takes a second or two."""
    return ("sentimill.flows.writing", "sentimill.flows.fitting", *["sentimill.flows.tuning"] * labels)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"sentimill.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
