"""From the name that a user gives to an encoder: a saved one, a folder with an ONNX file, or a Hugging Face id."""

import os
from functools import partialmethod
from pathlib import Path

import msgspec
import numpy as np

from sentimill.pipeline import store
from sentimill.pipeline.errors import InputError
from sentimill.pipeline.transfer.encoder import About, Encoder, read_encoder
from sentimill.pipeline.transfer.sentence import SentenceEncoder
from sentimill.pipeline.transfer.settings import EncoderSettings

INT8_FILES = ("onnx/model_quantized.onnx", "onnx/model_quint8_avx2.onnx", "model_quantized.onnx")
FULL_FILES = ("onnx/model.onnx", "model.onnx")
TOKENIZER = "tokenizer.json"
POOLING = "1_Pooling/config.json"
EXAMPLE = EncoderSettings().name


def find_encoder(settings: EncoderSettings) -> Encoder:
    name = os.path.expanduser(settings.name)
    if store.exists(f"{name}/encoder.json"):
        return read_encoder(name)
    if os.path.isfile(name) or (not os.path.isdir(name) and (name.startswith((".", "/")) or "://" in name)):
        raise InputError(f"The encoder {name} is not a folder. Name a model's folder, or an id such as {EXAMPLE}.")
    for files in (INT8_FILES, FULL_FILES) if settings.int8 else (FULL_FILES,):
        folder = Path(name) if os.path.isdir(name) else _download(name, [*files, TOKENIZER, POOLING])
        for file in files:
            if (folder / file).is_file():
                return _open(folder, file, settings)
    raise InputError(
        f"The encoder {name} has no ONNX file ({' or '.join(FULL_FILES)}). Name a model that has one, such as "
        f"{EXAMPLE}, or export yours with `optimum-cli export onnx`."
    )


def _download(name: str, files: list[str]) -> Path:
    """Falls back on the hub client's own cache when the hub is out of reach."""
    from huggingface_hub import constants, errors, snapshot_download
    from huggingface_hub.utils.tqdm import tqdm

    class LateBar(tqdm):
        """It does not show where the files are in the cache."""

        __init__ = partialmethod(tqdm.__init__, delay=1)

    try:
        return Path(snapshot_download(name, allow_patterns=files, tqdm_class=LateBar))
    except Exception as error:  # the client passes on the errors of whichever HTTP library it uses
        root = error.__cause__ or error
        refused = isinstance(root, errors.HfHubHTTPError) and root.response.status_code in (401, 403, 404)
        if refused or isinstance(error, errors.HFValidationError | errors.RepositoryNotFoundError):
            raise InputError(
                f"Unknown encoder {name}: it is no folder, and the Hugging Face hub has no such model that you may "
                f"read. Check the name (the default is {EXAMPLE}), or set HF_TOKEN for a private model."
            ) from error
        cause = str(root).strip().partition("\n")[0]
        raise InputError(
            f"Cannot get the encoder {name} from the Hugging Face hub at {constants.ENDPOINT} ({cause}). "
            "Check the connection, or give --encoder a folder that holds the model."
        ) from error


def _open(folder: Path, file: str, settings: EncoderSettings) -> Encoder:
    try:
        pooling = settings.pooling
        if pooling == "auto":
            stated = msgspec.json.decode((folder / POOLING).read_bytes()) if (folder / POOLING).is_file() else {}
            pooling = "cls" if stated.get("pooling_mode_cls_token") else "mean"
        arrays = {"onnx": np.fromfile(folder / file, np.uint8), "tokenizer": np.fromfile(folder / TOKENIZER, np.uint8)}
        encoder = SentenceEncoder(About("sentence", settings.name, settings.max_tokens, pooling), arrays)
        encoder.embed(["a " * settings.max_tokens])  # a model with fewer positions fails now, not an hour in
    except Exception as error:  # ONNX Runtime and tokenizers share no narrower base class
        raise InputError(
            f"Cannot use {settings.name} as an encoder ({str(error).strip()[:300]}). It must have {TOKENIZER} and a "
            f"one-file ONNX text model that takes {settings.max_tokens} tokens (transfer.encoder.max_tokens)."
        ) from error
    return encoder
