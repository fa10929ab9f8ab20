"""Self-learning tweet labels with Dask, dask-ml and NLTK (TweetTokenizer, Porter stems).
Usage: peer_daskml.py INPUT.parquet OUT_DIR"""

import copy
import sys
from functools import cache
from pathlib import Path

import dask
import dask.bag as db
import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask_ml.feature_extraction.text import HashingVectorizer
from distributed import Client, LocalCluster
from nltk import PorterStemmer, TweetTokenizer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.naive_bayes import MultinomialNB

POSITIVE = r"[:;]-?\)|=\)|:-?D|&lt;3|[😀😁😂😃😄😊😍😘❤💕👍]"
NEGATIVE = r":['-]?\(|=\(|&lt;/3|[😢😭😞😔😡😠💔👎☹]"
NOISE = r"https?://\S+|@[a-z0-9_]+|&[a-z]+;"
FEATURES, ROUNDS, CONFIDENCE = 2**18, 5, 0.9
TOKENIZER, STEMMER = TweetTokenizer(match_phone_numbers=False), PorterStemmer()


@cache
def stem(token):
    word = token.lstrip("#")
    keep = len(word) > 1 and word.isascii() and word.isalpha() and word not in ENGLISH_STOP_WORDS
    return STEMMER.stem(word) if keep else None


def analyse(text):
    return [s for s in map(stem, TOKENIZER.tokenize(text)) if s]


def clean(df):
    return df.text.str.lower().str.replace(NOISE, " ", regex=True).tolist()


def seed(df):
    pos, neg = df.text.str.contains(POSITIVE), df.text.str.contains(NEGATIVE)
    label = np.where(pos != neg, pos, -1).astype("int8")
    return df[["id", "created_at"]].assign(label=label, round=np.minimum(label, 0))


def learn(model, x, state, step):
    new = (state["round"] == step).to_numpy()
    if not new.any():
        return model
    return copy.deepcopy(model).partial_fit(x[new], state.label[new], classes=[0, 1])


def promote(model, x, state, step):
    p = model.predict_proba(x)[:, 1]
    new = (state.label < 0) & (np.maximum(p, 1 - p) >= CONFIDENCE)
    label = state.label.mask(new, (p >= 0.5).astype("int8"))
    return state.assign(label=label, round=state["round"].mask(new, step))


def write(model, x, state, path):
    p = model.predict_proba(x)[:, 1]
    label = state.label.mask(state.label < 0, (p >= 0.5).astype("int8"))
    state.assign(label=label, p_positive=p).to_parquet(path, index=False)
    month = state.created_at.dt.tz_localize(None).dt.to_period("M").rename("month")
    return label.groupby([month, label]).size()


def main(source, out):
    df = dd.read_parquet(source, columns=["id", "created_at", "text"], split_row_groups=True)
    # Fix the partitions once: the optimiser otherwise splits text and seeds differently.
    parts = dask.persist(*df[~df.text.str.startswith("RT @")].to_delayed())
    texts = db.from_delayed([dask.delayed(clean)(part) for part in parts])
    hasher = HashingVectorizer(n_features=FEATURES, analyzer=analyse, alternate_sign=False, norm=None)
    blocks = dask.persist(*hasher.transform(texts).to_delayed().ravel())
    states = dask.persist(*map(dask.delayed(seed), parts))

    model = MultinomialNB()
    for step in range(ROUNDS + 1):  # round 0 = seed, -1 = never confident
        if step:
            states = [dask.delayed(promote)(model, x, s, step) for x, s in zip(blocks, states, strict=True)]
        for x, s in zip(blocks, states, strict=True):
            model = dask.delayed(learn)(model, x, s, step)
        model, *states = dask.persist(model, *states)

    (out / "labels.parquet").mkdir(parents=True, exist_ok=True)
    counts = dask.compute(
        *(
            dask.delayed(write)(model, x, s, out / "labels.parquet" / f"part-{i:05}.parquet")
            for i, (x, s) in enumerate(zip(blocks, states, strict=True))
        )
    )
    pd.concat(counts).groupby(level=[0, 1]).sum().rename("count").to_csv(out / "monthly.csv")


if __name__ == "__main__":
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            worker_dashboard_address="127.0.0.1:0",
        ) as cluster,
        Client(cluster),
    ):
        main(sys.argv[1], Path(sys.argv[2]).resolve())
