"""Every other feature, from the command line and from Python, on 1,000 posts and on many, and on awkward corpora.

    python benchmarks/features.py DATA SCRATCH [--only TEXT]

DATA is as in docs/accuracy.md, with labelled/movie-reviews.parquet too. It needs the `transfer` extra.
Each figure is one run. The Python column is a call in a process that has done its imports and has a cluster up.
"""

import argparse
import shutil
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from measure import SENTIMILL, measure
from sklearn.pipeline import make_pipeline

from sentimill import flows
from sentimill.cluster.connect import connect
from sentimill.pipeline.estimators import PostVectorizer, SelfLearning

SMALL = 1_000


def write_inputs(data, folder):
    """For each kind of input, a file of SMALL posts and a large one."""
    tweets = pd.read_parquet(data / "corpora/timelines.parquet").sample(frac=1, random_state=0)
    reviews = pd.read_parquet(data / "labelled/movie-reviews.parquet")[["text"]]
    emoticons = pd.read_parquet(data / "corpora/sentiment140.parquet").sample(frac=1, random_state=0)
    letters = np.random.default_rng(0).integers(ord("a"), ord("z") + 1, (len(tweets), 80), np.uint8)
    letters[:, ::8] = ord(" ")
    frames = {
        "tweets": tweets,
        "one-month": tweets.assign(created_at=pd.Timestamp("2015-03-01", tz="UTC")),
        "reviews": pd.concat([reviews] * 20),
        "new-words": tweets.assign(text=tweets.text + letters.view("S80").ravel().astype(str)),
        "emoticons": emoticons[:200_000],
        "labelled": pd.read_parquet(data / "labelled/semeval-train.parquet").sample(frac=1, random_state=0),
    }
    for name, frame in frames.items():
        for size, rows in (("small", frame[:SMALL]), ("large", frame)):
            rows.to_parquet(folder / f"{name}-{size}.parquet", index=False, row_group_size=100_000)
    for name, size in (("tweets", 5_000), ("emoticons", 4_000)):
        frames[name][:SMALL].to_parquet(folder / f"few-{name}-small.parquet", index=False)
        frames[name][:size].to_parquet(folder / f"few-{name}-large.parquet", index=False)
    frames["labelled"][:500].to_parquet(folder / "500-labels.parquet", index=False)


def cases(folder, size):
    """name: (the file that sets its size, the command's arguments, the same call in Python)."""
    tweets, labelled, few = (
        folder / f"{name}.parquet" for name in (f"tweets-{size}", f"labelled-{size}", "500-labels")
    )
    run, out, csv = folder / f"run-{size}", folder / "out", folder / "out.csv"

    def flow(name, inputs, *flags, **arguments):
        return inputs, [name, inputs, "--out", out, *flags], lambda: getattr(flows, name)(inputs, out, **arguments)

    def study(name, inputs, column=None):
        flags = ["--label-column", column] if column else []
        call = partial(flows.study, name, inputs, out, label_column=column)
        return inputs, ["study", name, inputs, "--out", out, *flags], call

    def estimators():
        texts, vectorizer = pd.read_parquet(tweets).text, PostVectorizer()
        make_pipeline(vectorizer, SelfLearning(valence=vectorizer.valence())).fit(texts, vectorizer.seeds(texts))

    return {
        "annotate, 165 unsorted months": flow("annotate", tweets),
        "annotate, one month": flow("annotate", folder / f"one-month-{size}.parquet"),
        "annotate, long reviews": flow("annotate", folder / f"reviews-{size}.parquet"),
        "annotate, ten new words a post": flow("annotate", folder / f"new-words-{size}.parquet"),
        "annotate, a DataFrame": (tweets, None, lambda: flows.annotate(pd.read_parquet(tweets), out)),
        "annotate, 500 labels": flow("annotate", tweets, "--labels", few, labels=few),
        "stream, 165 months": flow("stream", tweets),
        "transfer, 500 labels": flow("transfer", folder / f"few-tweets-{size}.parquet", "--labels", few, labels=few),
        "study kdd17-batch": study("kdd17-batch", folder / f"emoticons-{size}.parquet", "label"),
        "study kdd17-stream": study("kdd17-stream", folder / f"emoticons-{size}.parquet", "label"),
        "study gupta18": study("gupta18", folder / f"few-emoticons-{size}.parquet"),
        "predict": (tweets, ["predict", run, tweets, "--out", out], lambda: flows.predict(run, tweets, out)),
        "inspect": (tweets, ["inspect", tweets], lambda: flows.inspect(tweets)),
        "evaluate": (labelled, ["evaluate", run, labelled], lambda: flows.evaluate(run, labelled)),
        "export to CSV": (tweets, ["export", run, "--to", csv], lambda: flows.export(run, csv)),
        "sample": (tweets, ["sample", run, "--to", csv], lambda: flows.sample(run, csv)),
        "shares by day": (tweets, ["shares", run, "--by", "day"], lambda: flows.shares(run, "day")),
        "the estimators": (tweets, None, estimators),
    }


def main(data, folder, only):
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "500-labels.parquet").exists():
        write_inputs(data, folder)

    def clean():
        shutil.rmtree(folder / "out", ignore_errors=True)
        (folder / "out.csv").unlink(missing_ok=True)

    print(
        "| feature | 1,000 posts: command, s | Python, s | posts | command, s | GiB | Python, s |\n|---|" + "--:|" * 6
    )
    with connect() as client, client.as_current():
        for size in ("small", "large"):
            flows.annotate(folder / f"tweets-{size}.parquet", folder / f"run-{size}")
        for name in (name for name in cases(folder, "small") if only in name):
            cells = []
            for size in ("small", "large"):
                inputs, arguments, call = cases(folder, size)[name]
                clean()
                cost = arguments and measure([SENTIMILL, *arguments])
                clean()
                started = time.perf_counter()
                call()
                python, wall = f"{time.perf_counter() - started:.2f}", f"{cost.wall:.2f}" if cost else ""
                posts, gib = f"{pq.read_metadata(inputs).num_rows:,}", f"{cost.gib:.1f}" if cost else ""
                cells += [wall, python] if size == "small" else [posts, wall, gib, python]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--only", default="", help="the features whose name holds this")
    options = parser.parse_args()
    main(options.data, options.scratch.absolute() / "features", options.only)
