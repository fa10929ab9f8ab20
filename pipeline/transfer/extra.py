"""The check that the `transfer` extra is installed."""

from importlib.util import find_spec

from sentimill.pipeline.errors import InputError

MODULES = ("gensim", "huggingface_hub", "jax", "onnxruntime", "optax", "tokenizers")


def missing() -> list[str]:
    return [name for name in MODULES if find_spec(name) is None]


def require_extra() -> None:
    if names := missing():
        raise InputError(
            f"Transfer learning needs the extra sentimill[transfer], for {', '.join(names)}. "
            'Run pip install ".[transfer]" in your copy of sentimill.'
        )
