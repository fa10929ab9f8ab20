"""The text path alone: its CPU time, and how much tagging in context changes the seeds.

Usage: python benchmarks/cleaning.py speed CORPUS [POSTS]
       python benchmarks/cleaning.py tagging CORPUS      (needs the data of NLTK's perceptron tagger)

CORPUS is a Parquet file, or a folder of them, with a `text` column.
"""

import sys
import time
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.dataset
from msgspec.structs import replace

from sentimill.flows.settings import load_settings
from sentimill.pipeline.seeds.classes import NEGATIVE, NONE
from sentimill.pipeline.seeds.weak import candidates, seed_sentiments
from sentimill.pipeline.text.scan import Scanner
from sentimill.pipeline.words import scan_texts

BATCH = 250_000
MOST_CANDIDATES = 25_000  # of more, an evenly spaced sample is tagged


def cpu_seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.thread_time()
    work(*arguments)
    return time.thread_time() - start


def speed(texts: pa.ChunkedArray) -> None:
    default, paper = load_settings().text, load_settings("paper").text
    start = cpu_seconds(lambda: Scanner(default).scan(texts[:1]))
    print(f"The first scanner of a process takes {start:.2f} s.\n")
    print(f"| settings | µs a post, over {len(texts):,} | µs a post, words all known | ms for one post |")
    print("|---|---|---|---|")
    for name, settings in {"default": default, "paper": paper, "with SpecialF": replace(default, special=True)}.items():
        Scanner(settings).scan(texts[:1])
        scanner, last = Scanner(settings), texts[-BATCH:]
        whole = sum(cpu_seconds(scanner.scan, texts[at : at + BATCH]) for at in range(0, len(texts), BATCH))
        scanner.scan(last)
        known = cpu_seconds(scanner.scan, last)
        scanner = Scanner(settings)
        single = np.median([cpu_seconds(scanner.scan, last[at : at + 1]) for at in range(1000)])
        print(f"| {name} | {1e6 * whole / len(texts):.2f} | {1e6 * known / len(last):.2f} | {1e3 * single:.2f} |")


def tagging(texts: pa.ChunkedArray) -> None:
    paper = load_settings("paper")
    posts = [text for text in texts.to_pylist() if text and not text.startswith("RT @")]
    print("| markers | candidates | seeds, table (negative) | seeds, context (negative) | in both | µs a candidate |")
    print("|---|---|---|---|---|---|")
    for name, text in {"the paper's": paper.text, "with emoji": replace(paper.text, emoji_markers=True)}.items():
        scanner = Scanner(text)
        words, _ = scan_texts(posts, scanner, paper.posts)
        marked = candidates(words, scanner.marker_signs)
        rows = np.flatnonzero(marked != NONE)
        rows = rows[:: 1 + len(rows) // MOST_CANDIDATES]
        by_table = seed_sentiments(words, marked, paper.seeds)[rows]
        scanner, start = Scanner(replace(text, tagging="context")), time.thread_time()
        words, _ = scan_texts([posts[at] for at in rows], scanner, paper.posts)
        cost = 1e6 * (time.thread_time() - start) / len(words)
        in_context = seed_sentiments(words, marked[rows], paper.seeds)
        sizes = (f"{np.sum(seeds != NONE):,} ({np.sum(seeds == NEGATIVE):,})" for seeds in (by_table, in_context))
        both = np.sum((by_table != NONE) & (in_context != NONE))
        print(f"| {name} | {len(words):,} | {' | '.join(sizes)} | {both:,} | {cost:.0f} |")


if __name__ == "__main__":
    corpus = pyarrow.dataset.dataset(sys.argv[2])
    table = corpus.head(int(sys.argv[3]), columns=["text"]) if sys.argv[3:] else corpus.to_table(columns=["text"])
    {"speed": speed, "tagging": tagging}[sys.argv[1]](table["text"])
