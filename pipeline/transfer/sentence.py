"""A pretrained sentence encoder, run by ONNX Runtime."""

from collections.abc import Mapping, Sequence

import numpy as np
import onnxruntime
import tokenizers

from sentimill.pipeline.store import Array
from sentimill.pipeline.transfer.encoder import About, Encoder

CHARACTERS_PER_TOKEN = 16  # more than any real text needs, so that a huge one is cut before it is tokenised


class SentenceEncoder(Encoder):
    """Runs one text at a time.

    An 8-bit model scales its activations by their range over the whole batch, so in a batch a vector would
    depend on its neighbours. Alone, a text also needs no padding, which is most of what sorting by length gains.
    """

    def __init__(self, about: About, arrays: Mapping[str, Array]) -> None:
        super().__init__(about, arrays)
        self.tokenizer = tokenizers.Tokenizer.from_str(arrays["tokenizer"].tobytes().decode()).compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Dask supplies the parallelism
        options.log_severity_level = 4  # errors are raised too
        onnxruntime.disable_telemetry_events()
        self.session = onnxruntime.InferenceSession(arrays["onnx"].tobytes(), options, ["CPUExecutionProvider"])
        self.inputs = [entry.name for entry in self.session.get_inputs()]
        outputs = [entry.name for entry in self.session.get_outputs()]
        self.output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
        self.dimensions = len(self._vector(""))

    def embed(self, texts: Sequence[str]) -> Array:
        vectors = np.empty((len(texts), self.dimensions), np.float32)
        for row, text in enumerate(texts):
            vectors[row] = self._vector(text)
        return vectors

    def tokens(self, text: str) -> list[int]:
        """A long review tends to give its verdict first or last, so the middle is what goes."""
        half = self.about.max_tokens // 2
        reach = half * CHARACTERS_PER_TOKEN
        if len(text) > 2 * reach:
            text = f"{text[:reach]} {text[-reach:]}"
        ids = list(self.tokenizer.encode(text, padding=None, truncation=None, encode_special_tokens=True).ids)
        return ids if len(ids) <= 2 * half else ids[:half] + ids[-half:]

    def _vector(self, text: str) -> Array:
        ids = np.array([self.tokens(text)], np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = self.session.run([self.output], {name: known[name] for name in self.inputs})[0][0]
        if states.ndim == 1:
            return states
        return states[0] if self.about.pooling == "cls" else states.mean(axis=0)
