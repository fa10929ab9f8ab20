"""What the format costs: whole runs on the same posts in each, or raw Twitter JSON beside dask.bag.

    python benchmarks/formats.py TWEETS.parquet SCRATCH [--posts 2000000] [--repeats 1] [--only NAME...]
    python benchmarks/formats.py TWEETS.parquet SCRATCH --raw FILE...

TWEETS is any Parquet file with a `text` column; make_corpus.py makes the corpus from it. Each format is annotated at
1,000 posts and at a large size, from the command line (a new process) and from Python (sentimill already imported).
The files stay in SCRATCH for the next time. The `--raw` files hold Twitter v1.1 records, which are repeated to
`--posts`: about 7 GB for two million.
"""

import argparse
import bz2
import contextlib
import gzip
import io
import json
import lzma
import shutil
import statistics
import subprocess
import sys
import tarfile
import time
import zipfile
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path

import fsspec
import pyarrow as pa
from measure import SENTIMILL, measure, median

from sentimill.pipeline.read.splits import Split, read_split
from sentimill.pipeline.read.writer import write_tables

SMALL = 1000
# The large size is --posts divided by this. Formats that are slow to write, or that nobody uses for millions, get less.
FORMATS = {
    **dict.fromkeys(("parquet", "csv", "jsonl", "csv.gz"), 1),
    **dict.fromkeys(("tsv", "json", "txt", "csv.zst", "csv.zip", "csv.tar"), 2),
    **dict.fromkeys(("csv.bz2", "csv.xz"), 10),
    "xlsx": 20,
}


def write_posts(corpus: Path, path: Path, posts: int) -> None:
    import polars as pl  # here, since the workers of a run from Python import this file

    frame = pl.scan_parquet(corpus / "*.parquet").head(posts).collect()
    match kind := path.suffix[1:]:
        case "parquet":
            frame.write_parquet(path, row_group_size=100_000)
        case "csv" | "tsv":
            frame.write_csv(path, separator="," if kind == "csv" else "\t")
        case "jsonl":
            frame.write_ndjson(path)
        case "json":
            frame.write_json(path)
        case "txt":
            lines = frame.select(pl.col("text").str.replace_all(r"\s", " "))
            lines.write_csv(path, include_header=False, quote_style="never")
        case "xlsx":
            write_tables(str(path), [frame.to_arrow()])
        case _:
            frame.write_csv(plain := io.BytesIO())
            pack(plain.getvalue(), path)


def pack(data: bytes, path: Path) -> None:
    match path.suffix[1:]:
        case "gz":
            path.write_bytes(gzip.compress(data, 3))
        case "bz2":
            path.write_bytes(bz2.compress(data))
        case "xz":
            path.write_bytes(lzma.compress(data, preset=0))
        case "zst":
            path.write_bytes(pa.compress(data, "zstd"))
        case "zip":
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
                archive.writestr(path.stem, data)
        case "tar":
            member = tarfile.TarInfo(path.stem)
            member.size = len(data)
            with tarfile.open(path, "w") as tar:
                tar.addfile(member, io.BytesIO(data))


def from_python(path: Path, out: Path) -> float:
    from sentimill.flows import annotate

    shutil.rmtree(out, ignore_errors=True)
    with contextlib.redirect_stderr(io.StringIO()):
        started = time.perf_counter()
        annotate(path, out)
        return time.perf_counter() - started


def whole_runs(tweets: Path, folder: Path, kinds: list[str], posts: int, repeats: int) -> None:
    if not (corpus := folder / "corpus").exists():
        maker = Path(__file__).with_name("make_corpus.py")
        subprocess.run([sys.executable, maker, tweets, corpus, str(posts)], check=True)
    sizes = {kind: max(SMALL, posts // FORMATS[kind]) for kind in kinds}
    files = {(kind, size): folder / f"{size}.{kind}" for kind in kinds for size in (SMALL, sizes[kind])}
    for (_, size), path in files.items():
        if not path.exists():
            write_posts(corpus, draft := folder / f"posts{''.join(path.suffixes)}", size)
            draft.rename(path)
    out = folder / "out"
    from_python(files[kinds[0], SMALL], out)  # imports, and compiles whatever is not cached

    print(
        "| `annotate`, wall s | 1,000: command | 1,000: Python | posts | MB | command | Python "
        "| command's CPU s | peak GiB | command over Parquet |\n|---|" + "--:|" * 9
    )
    walls = {}
    for kind, size in sizes.items():
        times = []
        for path in (files[kind, SMALL], files[kind, size]):
            cost = median([measure([SENTIMILL, "annotate", path, "--out", out], out) for _ in range(repeats)])
            python = statistics.median(from_python(path, out) for _ in range(repeats))
            times.append(f"{cost.wall:.2f} | {python:.2f}")
        walls[kind] = cost.wall
        ratio = f"{cost.wall / walls['parquet']:.2f}" if sizes.get("parquet") == size else ""
        large = f"{size:,} | {path.stat().st_size / 1e6:,.1f} | {times[1]} | {cost.cpu:.1f} | {cost.gib:.2f}"
        print(f"| {kind} | {times[0]} | {large} | {ratio} |", flush=True)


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
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--only", nargs="+", choices=FORMATS, default=FORMATS)
    arguments = parser.parse_args()
    folder = arguments.scratch.absolute() / f"formats-{arguments.posts}"
    folder.mkdir(parents=True, exist_ok=True)
    if arguments.raw:
        write_raw(arguments.raw, raw := folder / "raw.jsonl", arguments.posts)
        try:
            raw_reads(raw, arguments.posts, arguments.repeats)
        finally:
            raw.unlink()
    else:
        kinds = [kind for kind in FORMATS if kind in arguments.only]
        whole_runs(arguments.tweets, folder, kinds, arguments.posts, arguments.repeats)


if __name__ == "__main__":
    main()
