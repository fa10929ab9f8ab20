"""Tasks and bytes for each stage of a run, with as many shards but four times the posts in each. Linux only.

    python benchmarks/traffic.py CORPUS SCRATCH

CORPUS is a folder of at least 8M posts from make_corpus.py.
"""

import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil
from distributed.comm import tcp

from sentimill.cluster.connect import connect
from sentimill.flows import annotate, job

MIB = 2**20


class Meter:
    """The scheduler and the client live in this process, so its messages are all that they send and receive."""

    def __init__(self, scheduler):
        self.scheduler, self.here, self.stages = scheduler, 0, {}
        to_frames, from_frames, stage = tcp.to_frames, tcp.from_frames, job.stage

        async def sent(*arguments, **options):
            return self.count(await to_frames(*arguments, **options))

        @contextmanager
        def metered(client, name):
            before = self.read()
            with stage(client, name) as current:
                yield current
            self.stages[name] = [after - start for after, start in zip(self.read(), before, strict=True)]

        tcp.to_frames, job.stage = sent, metered
        tcp.from_frames = lambda frames, *arguments, **options: from_frames(self.count(frames), *arguments, **options)

    def count(self, frames):
        self.here += sum(memoryview(frame).nbytes for frame in frames)
        return frames

    def read(self):
        return self.scheduler.n_tasks, self.here, psutil.net_io_counters(pernic=True)["lo"].bytes_sent


def main(corpus, scratch):
    files, runs = sorted(corpus.glob("*.parquet")), []
    with connect(workers=2) as client:
        meter = Meter(client.cluster.scheduler)
        for millions in (2, 8):
            out, meter.stages = scratch / "traffic", {}
            annotate(files[:millions], out, settings={"read.split_bytes": 8 * millions * MIB}, client=client)
            runs.append((f"{millions}M posts in {len(list(out.glob('.work/shards/*.words')))} shards", meter.stages))
            shutil.rmtree(out)
    print(
        "| stage |",
        " | ".join(f"{name}: tasks | scheduler and client, KiB | all traffic, MiB" for name, _ in runs),
        "|",
    )
    print("|---|" + "--:|" * 3 * len(runs))
    for stage in (name for name in runs[0][1] if name in runs[1][1]):
        figures = (stages[stage] for _, stages in runs)
        cells = (f"{tasks} | {here / 1024:,.0f} | {everything / MIB:.1f}" for tasks, here, everything in figures)
        print(f"| {stage} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
