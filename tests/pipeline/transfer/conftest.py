import pytest

from sentimill.pipeline.errors import InputError
from sentimill.pipeline.transfer.extra import missing

if missing():
    collect_ignore_glob = ["test_*.py"]


@pytest.fixture(scope="session")
def default_encoder():
    from sentimill.pipeline.transfer.hub import find_encoder
    from sentimill.pipeline.transfer.settings import EncoderSettings

    try:
        return find_encoder(EncoderSettings())
    except InputError as error:
        if "hub" not in str(error):
            raise
        pytest.skip("the Hugging Face hub is out of reach")
