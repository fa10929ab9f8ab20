"""sentimill beside its peers, each a whole process: start-up, output and report included.

    python benchmarks/speed.py TWEETS.parquet SCRATCH [--only peers,large,...] [--repeats 3]

TWEETS is any Parquet file with a `text` column; make_corpus.py makes the corpora from it. The commands of a part
run in turn, and the figures are medians. The part `huge` needs about 60 GB of disk and runs only if named.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from measure import SENTIMILL, Cost, measure, median

HERE = Path(__file__).parent
SELF_LEARNING = ("--method", "self-learning")
Entry = Callable[[], Cost]


class Bench:
    def __init__(self, tweets: Path, scratch: Path, repeats: int) -> None:
        self.tweets, self.scratch, self.repeats, self.out = tweets, scratch, repeats, scratch / "out"

    def corpus(self, millions: int) -> Path:
        folder = self.scratch / f"corpus-{millions}m"
        if len(list(folder.glob("*.parquet"))) != millions:
            command = [sys.executable, HERE / "make_corpus.py", self.tweets, folder, str(millions * 10**6)]
            subprocess.run(command, check=True)
        return folder

    def ours(self, millions: int, *flags: object, fresh: bool = True) -> Entry:
        command = [SENTIMILL, "annotate", self.corpus(millions), "--out", self.out, *flags]
        return lambda: measure(command, self.out if fresh else None)

    def peer(self, name: str, millions: int) -> Entry:
        command = [sys.executable, HERE / f"peers/peer_{name}.py", self.corpus(millions), self.out]
        return lambda: measure(command, self.out)

    def table(self, title: str, entries: dict[str, Entry], repeats: int | None = None) -> None:
        rounds = [[entry() for entry in entries.values()] for _ in range(repeats or self.repeats)]
        costs = [median(runs) for runs in zip(*rounds, strict=True)]
        print(f"\n| {title} | wall s | CPU s | peak GiB | time over the first row |\n|---|--:|--:|--:|--:|")
        for name, cost in zip(entries, costs, strict=True):
            print(f"| {name} | {cost} | {cost.wall / costs[0].wall:.2f} |", flush=True)


def peers(bench: Bench) -> None:
    names = {"Polars": "polars", "scikit-learn": "sklearn", "Spark MLlib": "spark", "dask-ml with NLTK": "daskml"}
    ours = {"sentimill, self-learning": bench.ours(4, *SELF_LEARNING), "sentimill, default": bench.ours(4)}
    bench.table("4M posts", ours | {name: bench.peer(script, 4) for name, script in names.items()})


def large(bench: Bench) -> None:
    entries = {
        "sentimill, self-learning": bench.ours(20, *SELF_LEARNING),
        "the same folder again, with a new threshold": bench.ours(20, *SELF_LEARNING, "--threshold", 0.8, fresh=False),
        "sentimill, self-learning, one worker": bench.ours(20, *SELF_LEARNING, "--workers", 1),
        "sentimill, self-learning, 2M posts": bench.ours(2, *SELF_LEARNING),
        "sentimill, default": bench.ours(20),
        "Polars": bench.peer("polars", 20),
    }
    bench.table("20M posts", entries)


def huge(bench: Bench) -> None:
    bench.table("228M posts", {"sentimill, default": bench.ours(228)}, repeats=1)
    shutil.rmtree(bench.corpus(228))


def predict(bench: Bench) -> None:
    from sentimill.flows import load

    run = bench.scratch / "model"
    measure([SENTIMILL, "annotate", bench.tweets, "--out", run], run)
    command = [SENTIMILL, "predict", run, bench.corpus(2), "--out", bench.out]
    bench.table(
        "predict, 2M posts", {"sentimill": lambda: measure(command, bench.out), "VADER": bench.peer("vader", 2)}
    )

    import pyarrow.parquet as pq

    loaded, seconds = load(run), []
    for text in next(pq.ParquetFile(bench.corpus(2) / "part-0001.parquet").iter_batches(2000))["text"].to_pylist():
        started = time.perf_counter()
        loaded.predict(text)
        seconds.append(time.perf_counter() - started)
    print(f"\nOne post through a loaded model: a median of {1000 * statistics.median(seconds):.2f} ms.")


def start(bench: Bench) -> None:
    demo, kernels = [SENTIMILL, "demo", "--out", bench.out], bench.scratch / "kernels"

    def first_demo() -> Cost:
        shutil.rmtree(kernels, ignore_errors=True)
        return measure(["env", f"NUMBA_CACHE_DIR={kernels}", *demo], bench.out)

    entries = {"--help": lambda: measure([SENTIMILL, "--help"]), "demo": lambda: measure(demo, bench.out)}
    bench.table("start-up", entries | {"the first demo, which compiles the kernels": first_demo})


PARTS = {part.__name__: part for part in (peers, large, predict, start, huge)}


def main(arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tweets", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--only", default="peers,large,predict,start", help=f"some of {', '.join(PARTS)}")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args(arguments)
    bench = Bench(options.tweets, options.scratch, options.repeats)
    measure([SENTIMILL, "demo", "--out", bench.out], bench.out)  # compiles the kernels
    for name in options.only.split(","):
        PARTS[name](bench)
    shutil.rmtree(bench.out, ignore_errors=True)


if __name__ == "__main__":
    main(sys.argv[1:])
