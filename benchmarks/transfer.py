"""The sentence encoder's speed and accuracy, beside plain loops over the same model. One thread.

python benchmarks/transfer.py LABELLED [--timed 1000] [--scored 6000]
"""

import argparse
import time
from functools import partial

import numpy as np
import pyarrow as pa
import tokenizers
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score

from sentimill.flows.reading import read_all
from sentimill.pipeline.read.posts import Wanted
from sentimill.pipeline.read.settings import ReadSettings
from sentimill.pipeline.transfer.hub import find_encoder
from sentimill.pipeline.transfer.settings import EncoderSettings


def loop(encoder, texts, batch, by_length=False):
    """The loop of the model's card: pad a batch to its longest text, run it, take the masked mean."""
    rows = [encoder.tokens(text) for text in texts]
    order = np.argsort([len(row) for row in rows]) if by_length else np.arange(len(rows))
    vectors = np.empty((len(rows), encoder.dimensions), np.float32)
    for start in range(0, len(rows), batch):
        places = order[start : start + batch]
        lengths = np.array([len(rows[place]) for place in places])
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.zeros(mask.shape, np.int64)
        ids[mask] = np.concatenate([rows[place] for place in places])
        inputs = {"input_ids": ids, "attention_mask": mask.astype(np.int64), "token_type_ids": np.zeros_like(ids)}
        states = encoder.session.run(None, {name: inputs[name] for name in encoder.inputs})[0]
        vectors[places] = (states * mask[..., None]).sum(axis=1)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def macro_recall(vectors, labels):
    model = LogisticRegression(class_weight="balanced", max_iter=1000)
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=0)
    return 100 * cross_val_score(model, vectors.astype(np.float32), labels, cv=folds, scoring="recall_macro").mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled")
    parser.add_argument("--encoder", default=EncoderSettings().name)
    parser.add_argument("--timed", type=int, default=1000, help="posts to time each way on")
    parser.add_argument("--scored", type=int, default=6000, help="posts to score the first and last way on; 0: none")
    arguments = parser.parse_args()

    tokenizers.set_max_threads(1)
    table = read_all([arguments.labelled], ReadSettings(), Wanted(label="auto")).table.select(["text", "label"])
    table = table.drop_null()
    table = table.take(np.random.default_rng(0).permutation(len(table)))
    texts, labels = table["text"].to_pylist(), table["label"].to_pylist()
    full, small = (find_encoder(EncoderSettings(arguments.encoder, int8)) for int8 in (False, True))
    ways = {
        "fp32, batches of 32 in input order": (partial(loop, full, batch=32), True),
        "fp32, one at a time": (partial(loop, full, batch=1), False),
        "int8, batches of 8 sorted by length": (partial(loop, small, batch=8, by_length=True), False),
        "int8, one at a time": (partial(loop, small, batch=1), False),
        "sentimill: int8, one at a time, no links or mentions": (lambda texts: small.encode(pa.array(texts)), True),
    }

    print("| encoding | posts per CPU second | speed-up | macro recall |\n|---|--:|--:|--:|")
    plain = None
    for name, (encode, scored) in ways.items():
        started = time.process_time()
        encode(texts[: arguments.timed])
        rate = len(texts[: arguments.timed]) / (time.process_time() - started)
        plain = plain or rate
        size = arguments.scored if scored else 0
        recall = f"{macro_recall(encode(texts[:size]), labels[:size]):.1f}" if size else ""
        print(f"| {name} | {rate:.0f} | {rate / plain:.2f} | {recall} |", flush=True)


if __name__ == "__main__":
    main()
