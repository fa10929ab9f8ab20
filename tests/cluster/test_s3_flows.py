"""`stream` and `transfer` give the same labels where the client and the workers share only an S3 server."""

import pyarrow.parquet as pq
import pytest

from sentimill.flows import stream, transfer
from sentimill.pipeline.transfer import extra

from .harness.runs import outcome
from .test_s3 import POSTS, site  # noqa: F401

pytestmark = pytest.mark.slow


def test_stream(site, s3, posts_file, client, tmp_path):  # noqa: F811
    site.sentimill("stream", POSTS, "--out", "s3://bucket/stream", "--scheduler", site.address).succeed()
    stream(posts_file, tmp_path, client=client)
    assert outcome("s3://bucket/stream", s3.fs) == outcome(tmp_path)


@pytest.mark.skipif(bool(extra.missing()), reason="needs sentimill[transfer]")
def test_transfer_with_an_encoder_that_only_the_client_has(site, s3, posts, client, tmp_path):  # noqa: F811
    from tiny_encoder import write_encoder

    few = posts.slice(0, 600)
    labels = few.select(["text", "truth"]).slice(0, 25).rename_columns(["text", "label"])
    for name, table in (("few", few), ("labels", labels)):
        pq.write_table(table, tmp_path / f"{name}.parquet")
        s3.fs.put_file(str(tmp_path / f"{name}.parquet"), f"bucket/{name}.parquet")
    (encoder := tmp_path / "encoder").mkdir()
    write_encoder(encoder, sorted(set(" ".join(few["text"].to_pylist()).lower().split())), dimensions=16)
    options = "--labels", "s3://bucket/labels.parquet", "--encoder", encoder, "--scheduler", site.address
    site.sentimill("transfer", "s3://bucket/few.parquet", "--out", "s3://bucket/dense", *options).succeed()
    transfer(
        tmp_path / "few.parquet", tmp_path / "run", labels=tmp_path / "labels.parquet", encoder=encoder, client=client
    )
    assert outcome("s3://bucket/dense", s3.fs) == outcome(tmp_path / "run")
