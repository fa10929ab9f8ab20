import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=50, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of public research data, which is not part of the repository."""
    folder = Path(os.environ.get("SENTIMILL_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("no real data: set SENTIMILL_DATA")
    return folder


@pytest.fixture(scope="session")
def client():
    from distributed import Client, LocalCluster

    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=1, threads_per_worker=2, processes=False, protocol="tcp://", **loopback) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="session")
def posts():
    """A generated year of posts, as a table with the planted `truth`."""
    from sentimill.pipeline.generate import generate

    return generate(6_000)


@pytest.fixture(scope="session")
def posts_file(posts, tmp_path_factory):
    import pyarrow.parquet as pq

    path = tmp_path_factory.mktemp("input") / "posts.parquet"
    pq.write_table(posts, path, row_group_size=500)
    return path


@pytest.fixture(scope="session")
def run(posts_file, client, tmp_path_factory):
    """A finished default run on `posts_file`. Tests only read it."""
    from sentimill.flows import annotate

    return annotate(posts_file, tmp_path_factory.mktemp("output") / "run", keep=["truth", "place"], client=client)


@pytest.fixture
def command(client, capsys):
    """Run the command line in this process, on the shared cluster: (exit status, stdout, stderr)."""
    from sentimill.flows.cli import main

    def call(*arguments):
        with client.as_current(), pytest.raises(SystemExit) as exit:
            main([str(argument) for argument in arguments])
        return exit.value.code, *capsys.readouterr()

    return call
