"""VADER's score for every post, on as many processes as there are cores.
Usage: peer_vader.py INPUT.parquet OUT_DIR"""

import sys
from multiprocessing import Pool
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

VADER = SentimentIntensityAnalyzer()


def score(texts):
    return [VADER.polarity_scores(text)["compound"] for text in texts]


def main(source, out):
    posts = pq.read_table(source)
    with Pool() as pool:
        batches = pool.imap(score, (batch["text"].to_pylist() for batch in posts.to_batches(10_000)))
        scores = pa.chunked_array(list(batches), pa.float64())
    out.mkdir(parents=True, exist_ok=True)
    pq.write_table(posts.drop_columns("text").append_column("compound", scores), out / "labels.parquet")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
