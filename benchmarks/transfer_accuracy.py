"""The accuracy of `sentimill transfer` with its default settings, on posts that the run never saw.

python benchmarks/transfer_accuracy.py DATA WORK [--draws 5] [--sets semeval taught uci]

DATA holds labelled/semeval-train.parquet, semeval-test.parquet and uci/, and corpora/sentiment140.parquet.
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.metrics import accuracy_score, balanced_accuracy_score

from sentimill.flows import annotate, predict, transfer
from sentimill.flows.dense.replication import is_test
from sentimill.flows.reading import read_all
from sentimill.pipeline.read.posts import Wanted
from sentimill.pipeline.read.settings import ReadSettings
from sentimill.pipeline.seeds.classes import CLASSES
from sentimill.pipeline.seeds.spelling import count_values, decide

SETS = ["semeval", "taught", "uci"]


def read(path):
    table = read_all(path, ReadSettings(), Wanted(label="auto")).table
    sentiments = decide(count_values(table["label"])).apply(table["label"])
    return table.select(["text"]).append_column("truth", [np.array(CLASSES)[sentiments]])


def measure(name, train, test, counts, metric, work, draws, **options):
    """The training set's texts are the corpus, and a random few of them have labels."""
    settings = {"transfer.cache": str(work / "vectors")}

    def score(run):
        labels = predict(run, test, work / "predicted", keep="truth", settings=settings).labels()
        return 100 * metric(labels["truth"], labels["prediction"].fillna("none"))

    for count in counts:
        fast, dense = [], []
        for draw in range(draws if count < len(train) else 1):
            labels = train.take(np.random.default_rng(draw).permutation(len(train))[:count])
            labels = labels.rename_columns(["text", "label"])
            fast.append(score(annotate(train, work / "fast", labels=labels)))
            dense.append(score(transfer(train, work / "dense", labels=labels, settings=settings, **options)))
        spread = f"{min(dense):.1f} to {max(dense):.1f}" if len(dense) > 1 else ""
        print(f"| {name} | {count:,} | {np.mean(fast):.1f} | {np.mean(dense):.1f} | {spread} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    arguments = parser.parse_args()
    folder, common = arguments.data / "labelled", (arguments.work, arguments.draws)

    print("| test | labels | `annotate` | `transfer` | its range over draws |\n|---|--:|--:|--:|--:|")
    train, test = (read(folder / f"semeval-{part}.parquet") for part in ("train", "test"))
    if "semeval" in arguments.sets:
        measure("SemEval, macro recall", train, test, [500, len(train)], balanced_accuracy_score, *common)
    if "taught" in arguments.sets:
        measure("SemEval, `--teach 20000`", train, test, [500], balanced_accuracy_score, *common, teach=20_000)
    if "uci" in arguments.sets:
        uci = read(folder / "uci")
        train, test = uci.filter(~(held := is_test(uci["text"], 0))), uci.filter(held)
        outside = arguments.data / "corpora/sentiment140.parquet"
        measure(
            "UCI, pre-trained, accuracy", train, test, [16, 64, 256, 1024], accuracy_score, *common, pretrain=outside
        )


if __name__ == "__main__":
    main()
