"""What the format costs: whole runs on the same posts, and raw Twitter JSON beside dask.bag.

    python benchmarks/formats.py TWEETS.parquet SCRATCH [--raw FILE...] [--posts 2000000] [--repeats 3]

TWEETS is any Parquet file with a `text` column; make_corpus.py makes the corpus from it. The `--raw` files hold
Twitter v1.1 records, which are repeated to the same number of posts: about 7 GB for two million.
"""

import argparse
import gzip
import json
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path

import fsspec
from measure import SENTIMILL, measure, median

from sentimill.pipeline.read.splits import Split, read_split


def write_formats(tweets: Path, folder: Path, posts: int) -> dict[str, Path]:
    import polars as pl

    names = {"Parquet": "posts.parquet", "CSV": "posts.csv", "JSON Lines": "posts.jsonl", "CSV, gz": "posts.csv.gz"}
    paths = {kind: folder / name for kind, name in names.items()}
    if not paths["CSV, gz"].exists():
        maker = Path(__file__).with_name("make_corpus.py")
        subprocess.run([sys.executable, maker, tweets, folder / "corpus", str(posts)], check=True)
        corpus = pl.read_parquet(folder / "corpus" / "*.parquet")
        corpus.write_parquet(paths["Parquet"], row_group_size=100_000)
        corpus.write_csv(paths["CSV"])
        corpus.write_ndjson(paths["JSON Lines"])
        with paths["CSV"].open("rb") as plain, gzip.open(paths["CSV, gz"], "wb", 3) as packed:
            shutil.copyfileobj(plain, packed)
    return paths


def whole_runs(paths: dict[str, Path], out: Path, repeats: int) -> None:
    commands = [[SENTIMILL, "annotate", path, "--out", out] for path in paths.values()]
    rounds = [[measure(command, out) for command in commands] for _ in range(repeats)]
    costs = [median(runs) for runs in zip(*rounds, strict=True)]
    print("\n| annotate | MB | wall s | CPU s | peak GiB | time over Parquet |\n|---|--:|--:|--:|--:|--:|")
    for (kind, path), cost in zip(paths.items(), costs, strict=True):
        print(f"| {kind} | {path.stat().st_size / 1e6:,.0f} | {cost} | {cost.wall / costs[0].wall:.2f} |", flush=True)


def write_raw(sources: list[Path], path: Path, posts: int) -> None:
    lines = []
    for source in sources:
        with fsspec.open(str(source), compression="infer") as file:
            lines += [line.strip() + b"\n" for line in file if line.strip() and "text" in json.loads(line)]
    with path.open("wb") as file:
        file.writelines(islice(cycle(lines), posts))


def count_posts(split: Split) -> int:
    return len(read_split(split).table)


def raw_reads(path: Path, posts: int, repeats: int) -> None:
    """Both on one running cluster. The bag only parses; sentimill also finds the full text, the time and the id."""
    import dask.bag

    from sentimill.cluster.connect import connect
    from sentimill.flows.reading import ReadSettings, Wanted, plan_splits

    with connect(preload=["sentimill.flows.reading"]) as client:

        def ours() -> int:
            splits = plan_splits(path, ReadSettings(), Wanted(), None, client).splits
            return sum(client.gather(client.map(count_posts, splits, pure=False)))

        def bag() -> int:
            return dask.bag.read_text(str(path), blocksize="32MiB").map(json.loads).count().compute()

        def seconds(read: Callable[[], int]) -> float:
            started = time.perf_counter()
            assert read() == posts
            return time.perf_counter() - started

        rounds = [(seconds(ours), seconds(bag)) for _ in range(repeats)]
    walls = [statistics.median(runs) for runs in zip(*rounds, strict=True)]
    print(
        f"\n| reading {path.stat().st_size / 1e9:.1f} GB of v1.1 JSON | wall s | time over sentimill |\n|---|--:|--:|"
    )
    for name, wall in zip(("sentimill", "`read_text(...).map(json.loads)`"), walls, strict=True):
        print(f"| {name} | {wall:.2f} | {wall / walls[0]:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tweets", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--raw", type=Path, nargs="+", default=[])
    parser.add_argument("--posts", type=int, default=2_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    folder = arguments.scratch.absolute() / f"formats-{arguments.posts}"
    folder.mkdir(parents=True, exist_ok=True)
    whole_runs(write_formats(arguments.tweets, folder, arguments.posts), folder / "out", arguments.repeats)
    if arguments.raw:
        write_raw(arguments.raw, raw := folder / "raw.jsonl", arguments.posts)
        try:
            raw_reads(raw, arguments.posts, arguments.repeats)
        finally:
            raw.unlink()


if __name__ == "__main__":
    main()
