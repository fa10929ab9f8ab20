"""A client, a scheduler and two workers, each a process in a folder of its own, that share only an S3 server."""

import os
from contextlib import ExitStack

import pyarrow.parquet as pq
import pytest

from .harness.processes import Program, free_ports
from .harness.runs import FLAGS, halting, outcome, stages
from .harness.s3 import KEY, SECRET

pytestmark = pytest.mark.slow

POSTS = "s3://bucket/posts.parquet"


class Site:
    def __init__(self, s3, stack, folder):
        self.s3, self.stack, self.folder, self.programs = s3, stack, folder, []
        (port,) = free_ports(1)
        self.address = f"tcp://127.0.0.1:{port}"
        self.quiet = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        self.scheduler = self.start(["dask", "scheduler", "--port", port, *self.quiet], self.s3.env(secret="none"))

    def start(self, command, env):
        home = self.folder / str(len(self.programs))
        home.mkdir()
        self.programs.append(Program(command, home / "log", os.environ | env | {"TMPDIR": str(home)}))
        return self.stack.enter_context(self.programs[-1])

    def worker(self, env):
        worker = self.start(["dask", "worker", self.address, "--no-nanny", "--nthreads", 1, *self.quiet], env)
        worker.until(lambda: "Registered to" in worker.output, "the worker joining")
        return worker

    def sentimill(self, *arguments, env=None):
        client = self.start(["sentimill", *arguments], env or self.s3.env())
        client.wait()
        return client

    def annotate(self, source, out, env=None):
        return self.sentimill("annotate", source, "--out", out, "--scheduler", self.address, *FLAGS, env=env)


@pytest.fixture(scope="module")
def site(s3, tmp_path_factory):
    with ExitStack() as stack:
        site = Site(s3, stack, tmp_path_factory.mktemp("site"))
        for _ in range(2):
            site.worker(s3.env())
        yield site


def test_only_s3_is_shared_and_no_credential_is_written(site, s3, clean):
    site.annotate(POSTS, "s3://bucket/run").succeed()
    assert outcome("s3://bucket/run", s3.fs) == clean
    stored = s3.fs.cat("bucket/run", recursive=True, on_error="omit")
    assert {"bucket/run/manifest.json", "bucket/run/report.html"} < stored.keys()
    assert any("/.work/shards/" in name for name in stored)
    everything = b"".join([*stored.values(), *(program.log.read_bytes() for program in site.programs)])
    assert KEY.encode() not in everything and SECRET.encode() not in everything
    on_disk = [path for path in site.folder.rglob("*") if path.is_file() and path.stat().st_size]
    assert {path.name for path in on_disk} == {"log"}
    site.sentimill("space", "s3://bucket/run", "--clear").succeed()
    assert s3.fs.find("bucket/run/.work") == ["bucket/run/.work/sentimill"]


def test_a_replaced_object_is_noticed_by_workers_that_read_the_old_one(site, s3, posts, posts_file, clean):
    with s3.fs.open("bucket/changing/posts.parquet", "wb") as file:
        pq.write_table(posts.slice(3_000), file)
    site.annotate("s3://bucket/changing", "s3://bucket/changed").succeed()
    s3.fs.put_file(str(posts_file), "bucket/changing/posts.parquet")
    site.annotate("s3://bucket/changing", "s3://bucket/changed").succeed()
    assert outcome("s3://bucket/changed", s3.fs) == clean


@pytest.mark.parametrize("point", ["round 1", "move-9"])
def test_a_killed_client_resumes_on_a_store_with_no_rename(point, site, s3, clean, tmp_path):
    out = f"s3://bucket/killed-{point[:4]}"
    arguments = ["annotate", POSTS, "--out", out, "--scheduler", site.address, *FLAGS]
    with halting(point, arguments, tmp_path / "log", env=os.environ | s3.env()) as first:
        first.until(lambda: "halted" in first.output, "the halt")
        second = site.annotate(POSTS, out)
        assert second.wait() == 2 and "Another run" in second.output
    again = site.annotate(POSTS, out)
    again.succeed()
    assert point == "move-9" or "round 0" in set(stages(first.output)) - set(stages(again.output))
    assert outcome(out, s3.fs) == clean


def test_a_worker_with_the_wrong_key_is_found_before_any_work(site, s3):
    with site.worker(s3.env(secret="wrong-secret-51d0")):
        client = site.annotate(POSTS, "s3://bucket/refused")
    assert client.wait() == 2 and "cannot read the input" in client.output and "credentials" in client.output
    assert not stages(client.output) and "wrong-secret" not in client.output


def test_a_client_with_the_wrong_key_is_told_so(site, s3):
    client = site.annotate(POSTS, "s3://bucket/refused", env=s3.env(secret="wrong-secret-51d0"))
    assert client.wait() == 2 and "credentials" in client.output and "wrong-secret" not in client.output


def test_a_mistyped_bucket_is_refused_not_created(site, s3):
    client = site.annotate(POSTS, "s3://bukcet/run")
    assert client.wait() == 2 and "bukcet" in client.output
    assert not s3.fs.exists("bukcet")
