import os

import pytest

from sentimill.flows import annotate

from .harness.runs import SETTINGS, outcome
from .harness.s3 import serve_s3


@pytest.fixture(scope="session")
def clean(posts_file, client, tmp_path_factory):
    """The outcome of a run on a LocalCluster in which nothing went wrong."""
    out = tmp_path_factory.mktemp("clean") / "run"
    annotate(posts_file, out, settings=SETTINGS, client=client)
    labels, model = outcome(out)
    assert len(labels) == 6_000 and set(labels["source"].to_pylist()) >= {"seed", "model"}
    return labels, model


@pytest.fixture(scope="package")
def s3(posts_file, tmp_path_factory):
    """An S3 server that holds s3://bucket/posts.parquet. Meanwhile no process can find the user's own AWS settings."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_S3"))]:
            patch.delenv(name)
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("AWS_CONFIG_FILE", os.devnull)
        patch.setenv("AWS_SHARED_CREDENTIALS_FILE", os.devnull)
        with serve_s3(tmp_path_factory.mktemp("s3")) as server:
            server.fs.put_file(str(posts_file), "bucket/posts.parquet")
            yield server
