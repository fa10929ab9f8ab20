"""Agreement with people's labels, with default settings, through the public interface. It prints Markdown tables.

    python benchmarks/accuracy.py DATA [--draws 5] [--rows 1 2 3] [--development]

DATA holds corpora/ and labelled/, as docs/accuracy.md describes. `--development` runs the same rows on data that
shares no row with the tests. Use it for every choice, and the tests only to report.
"""

import argparse
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from sentimill.cluster.connect import connect
from sentimill.flows import annotate

POOL, TEST = 600_000, 50_000
BINS = 10


@dataclass(frozen=True)
class Row:
    given: str
    pool: Path
    test_name: str
    test: pd.DataFrame
    baseline: str
    source: pd.DataFrame | None = None  # of the given labels
    size: int | None = None  # of each draw from it
    positive: float | None = None  # its share of positives
    neutral: bool = False
    label_column: str | None = None

    def labels(self, draw):
        if self.size is None:
            return self.source
        if self.positive is None:
            return self.source.sample(self.size, random_state=draw)
        return mixed(self.source, self.size, self.positive, draw)


def mixed(posts, size, positive, seed):
    sizes = {"positive": round(size * positive), "negative": size - round(size * positive)}
    return pd.concat(posts[posts.label == name].sample(count, random_state=seed) for name, count in sizes.items())


def polar(posts):
    return posts[posts.label.isin(["negative", "positive"])]


def plan(data, work, development):
    def saved(name, posts):
        posts.to_parquet(work / name, index=False, row_group_size=100_000)
        return work / name

    timelines, whole = data / "corpora/timelines.parquet", data / "corpora/sentiment140.parquet"
    train = pd.read_parquet(data / "labelled/semeval-train.parquet")[["text", "label"]]
    tweets = pd.read_parquet(whole)[["text", "label"]]
    tweets = tweets.iloc[np.random.default_rng(0).permutation(len(tweets))]
    if development:
        train, tweets = train.sample(frac=1, random_state=0), tweets[POOL + TEST :][::-1]
        semeval, train = ("semeval-train, 9k", train[20_000:]), train[:20_000]
        lines = [line for path in sorted(data.glob("labelled/uci/*")) for line in path.read_text("utf-8").split("\n")]
        uci = pd.DataFrame([line.rsplit("\t", 1) for line in lines if line], columns=["text", "label"])
        other = "UCI", uci.replace({"label": {"0": "negative", "1": "positive"}})
        manual, whole = (semeval[0], polar(semeval[1])), saved("all.parquet", tweets)
    else:
        semeval = "semeval-test", pd.read_parquet(data / "labelled/semeval-test.parquet")
        sanders = pd.read_csv(data / "labelled/sanders.csv").rename(columns={"TweetText": "text", "Sentiment": "label"})
        other = "sanders", polar(sanders)
        rows = pd.read_csv(data / "labelled/testdata.manual.2009.06.14.csv", names=["label", *"abcd", "text"])
        manual = "its manual test", polar(rows.assign(label=rows.label.map({0: "negative", 4: "positive"})))
    even, others = tweets[:POOL], ("50k others", tweets[POOL : POOL + TEST])
    skewed = mixed(even, 360_000, 0.2, 0)
    even_pool, skewed_pool = saved("600k.parquet", even[["text"]]), saved("80%-negative.parquet", skewed[["text"]])
    return [
        Row("none", timelines, f"{semeval[0]}, two classes", polar(semeval[1]), "VADER"),
        Row("none", timelines, f"{other[0]}, two classes", other[1], "VADER"),
        Row("none, `--neutral`", timelines, *semeval, "VADER", neutral=True),
        Row("500 of semeval-train", timelines, *semeval, "labels alone", train, 500),
        Row("all of semeval-train", timelines, *semeval, "labels alone", train),
        Row("100", even_pool, *others, "labels alone", even, 100),
        Row("1,000", even_pool, *others, "labels alone", even, 1_000),
        Row("10,000, 87.5% positive", even_pool, *others, "the paper's recipe", even, 10_000, 0.875),
        Row("all", whole, f"{manual[0]}, two classes", manual[1], "labels alone", label_column="label"),
        Row("100", skewed_pool, *others, "labels alone", skewed, 100),
        Row("1,000", skewed_pool, *others, "labels alone", skewed, 1_000),
        Row("10,000, 87.5% positive", skewed_pool, *others, "the paper's recipe", skewed, 10_000, 0.875),
    ]


def macro_recall(truth, predicted):
    """In percent. A post without a prediction counts as a guess."""
    truth, predicted = np.asarray(truth), pd.Series(list(predicted))
    right = np.where(predicted.isna(), 1 / len(set(truth)), predicted == truth)
    return 100 * pd.Series(right).groupby(truth).mean().mean()


def calibration_error(truth, predictions):
    """The mean gap between confidence and accuracy, in points, with the classes weighted equally."""
    posts = predictions.assign(truth=np.asarray(truth)).dropna(subset="prediction")
    confidence = posts.filter(like="p_").astype(float).max(axis=1)
    weight = 1 / posts.groupby("truth").truth.transform("size")
    gaps = (weight * (confidence - (posts.prediction == posts.truth))).groupby((confidence * BINS).astype(int)).sum()
    return 100 * gaps.abs().sum() / weight.sum()


def vader(row):
    analyzer = SentimentIntensityAnalyzer()
    compound = np.array([analyzer.polarity_scores(text)["compound"] for text in row.test.text])
    cut, between = (0.05, "neutral") if row.neutral else (1e-9, None)
    return np.where(compound >= cut, "positive", np.where(compound <= -cut, "negative", between))


def labels_alone(row, labels):
    labels = pd.read_parquet(row.pool) if labels is None else labels
    plain = make_pipeline(CountVectorizer(), MultinomialNB(fit_prior=False))
    return plain.fit(labels.text, labels.label).predict(row.test.text)


def trial(row, draw, work, client):
    """Scores of the baseline, of round 0 and of the default run; then its calibration error."""
    labels = row.labels(draw)

    def predict(folder="run", **options):
        given = {"labels": labels, "label_column": row.label_column, "neutral": row.neutral}
        run = annotate(row.pool, work / folder, client=client, **given, **options)
        return pd.DataFrame(map(vars, run.predict(row.test.text))), run.model.card.round

    predictions, chosen = predict()
    first = predict(rounds=0)[0] if chosen else predictions
    if row.baseline == "the paper's recipe":
        baseline = predict("paper", config="paper", method="self-learning")[0].prediction
    else:
        baseline = vader(row) if row.baseline == "VADER" else labels_alone(row, labels)
    scores = [macro_recall(row.test.label, some) for some in (baseline, first.prediction, predictions.prediction)]
    return *scores, calibration_error(row.test.label, predictions)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--rows", type=int, nargs="+", help="only these rows, counted from 1")
    parser.add_argument("--development", action="store_true")
    parser.add_argument("--workers", type=int)
    arguments = parser.parse_args()

    print("| labels given | pool | test | baseline | sentimill | range of draws | round 0 | gain | calibration error |")
    print("|---|---|---|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as work, connect(None, arguments.workers, None) as client:
        for number, row in enumerate(plan(arguments.data, Path(work), arguments.development), 1):
            if arguments.rows and number not in arguments.rows:
                continue
            draws = range(arguments.draws if row.size else 1)
            trials = np.array([trial(row, draw, Path(work), client) for draw in draws])
            baseline, first, ours, error = trials.mean(axis=0)
            spread = f"{trials[:, 2].min():.1f}-{trials[:, 2].max():.1f}" if len(trials) > 1 else ""
            cells = [row.given, row.pool.stem, row.test_name, f"{row.baseline} {baseline:.1f}", f"**{ours:.1f}**"]
            print(
                "|",
                " | ".join([*cells, spread, f"{first:.1f}", f"{ours - first:+.1f}", f"{error:.1f}"]),
                "|",
                flush=True,
            )
    if not arguments.rows:
        print(flush=True)
        subprocess.run([sys.executable, Path(__file__).with_name("intervals.py")], check=True)


if __name__ == "__main__":
    main()
