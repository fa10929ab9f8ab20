"""The check that the `transfer` extra is installed."""

from importlib.util import find_spec

from sentimill.pipeline.errors import InputError

MODULES = ("gensim", "huggingface_hub", "jax", "onnxruntime", "optax", "tokenizers")


def require_extra() -> None:
    if missing := [name for name in MODULES if find_spec(name) is None]:
        raise InputError(
            f"transfer learning needs the extra sentimill[transfer] ({', '.join(missing)} not installed): "
            'run pip install ".[transfer]" in your copy of sentimill'
        )
