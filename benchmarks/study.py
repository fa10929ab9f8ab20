"""What the whole batch study costs, in runs of `annotate --config paper` on the same posts.

Usage: study.py INPUT... [--repeats 3]

make_corpus.py writes a corpus of any size. The study fails the check above 15 runs or 4 GiB.
"""

import argparse
import tempfile
from pathlib import Path

from measure import SENTIMILL, measure, median

MOST_RUNS, MOST_GIB = 15, 4


def main(inputs, repeats):
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out")
        commands = {
            "annotate --config paper": [SENTIMILL, "annotate", *inputs, "--config", "paper", "--out", out],
            "study kdd17-batch": [SENTIMILL, "study", "kdd17-batch", *inputs, "--out", out],
        }
        costs = []
        for command in commands.values():
            measure(command, out)  # the first run compiles kernels and fills the disk's cache
            costs.append(median([measure(command, out) for _ in range(repeats)]))
    single, study = costs
    print("| command | wall, s | CPU, s | GiB | runs, by wall | runs, by CPU |\n|---|--:|--:|--:|--:|--:|")
    for name, cost in zip(commands, costs, strict=True):
        print(f"| `{name}` | {cost} | {cost.wall / single.wall:.1f} | {cost.cpu / single.cpu:.1f} |")
    if study.wall > MOST_RUNS * single.wall or study.gib >= MOST_GIB:
        raise SystemExit(f"The study costs over {MOST_RUNS} runs or {MOST_GIB} GiB.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("--repeats", type=int, default=3)
    main(**vars(parser.parse_args()))
