import os
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentimill.pipeline.errors import InputError
from sentimill.pipeline.transfer.doc2vec import train_doc2vec
from sentimill.pipeline.transfer.encoder import read_encoder
from sentimill.pipeline.transfer.settings import Doc2VecSettings

TOPICS = [[f"{topic}{a}{b}" for a in "abcdefgh" for b in "abcdefgh"] for topic in ("sea", "war")]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("doc2vec")
    random = np.random.default_rng(0)
    (folder / "lines").write_text("\n".join(" ".join(random.choice(TOPICS[n % 2], 20)) for n in range(400)))
    train_doc2vec(str(folder / "lines"), "topics", Doc2VecSettings(dimensions=8, epochs=30), 1, 0).save(str(folder))
    return folder


@pytest.fixture(scope="module")
def encoder(folder):
    return read_encoder(str(folder))


def test_texts_on_one_topic_lie_together_though_they_share_no_word(encoder):
    sea, more_sea, war = encoder.encode(pa.array(map(" ".join, [TOPICS[0][:20], TOPICS[0][20:40], TOPICS[1][:20]])))
    assert sea @ more_sea > 0.9 > 0.5 > sea @ war


@given(st.lists(st.lists(st.sampled_from([*TOPICS[0], "unknown", "😀"])).map(" ".join), min_size=1, max_size=4))
def test_a_vector_depends_on_its_text_alone(encoder, texts):
    alone = [encoder.encode(pa.array([text]))[0] for text in texts]
    assert np.array_equal(encoder.encode(pa.array(texts)), alone)


@pytest.mark.slow
def test_another_process_gets_the_same_vector(folder, encoder):
    text = " ".join(TOPICS[1])
    code = (
        "import sys; from sentimill.pipeline.transfer.encoder import read_encoder;"
        "print(read_encoder(sys.argv[1]).embed([sys.argv[2]]).tolist())"
    )
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    printed = subprocess.check_output([sys.executable, "-c", code, folder, text], env=environment, text=True)
    assert printed.strip() == str(encoder.embed([text]).tolist())


def test_too_little_text_is_refused(tmp_path):
    (tmp_path / "lines").write_text("hello world\n")
    with pytest.raises(InputError, match="Too little text"):
        train_doc2vec(str(tmp_path / "lines"), "tiny", Doc2VecSettings(), 1, 0)
