import numpy as np
import pyarrow as pa
import pytest
from tiny_encoder import write_encoder

from sentimill.pipeline.errors import InputError
from sentimill.pipeline.transfer.encoder import read_encoder, without_noise
from sentimill.pipeline.transfer.hub import find_encoder
from sentimill.pipeline.transfer.settings import EncoderSettings

WORDS = ["good", "bad", "day", "start", "end"]


def unit(vector):
    return vector / np.linalg.norm(vector)


def vector_of(text, folder, **settings):
    return find_encoder(EncoderSettings(name=str(folder), **settings)).encode(pa.array([text], pa.string()))[0]


def test_a_vector_is_the_unit_mean_of_its_tokens(tmp_path):
    table = write_encoder(tmp_path, WORDS)
    assert vector_of("good day", tmp_path) == pytest.approx(unit(table["[CLS]"] + table["good"] + table["day"]), 1e-3)


def test_pooling_follows_the_models_files(tmp_path):
    table = write_encoder(tmp_path, WORDS)
    (tmp_path / "1_Pooling").mkdir()
    (tmp_path / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
    assert vector_of("good day", tmp_path) == pytest.approx(unit(table["[CLS]"]), 1e-3)


def test_a_huge_text_keeps_its_start_and_its_end(tmp_path):
    write_encoder(tmp_path, WORDS)
    huge = vector_of("start " * 3 + "bad " * 500_000 + "end " * 4, tmp_path, max_tokens=8)
    assert np.array_equal(huge, vector_of("start " * 3 + "end " * 4, tmp_path))


def test_the_8_bit_file_is_preferred_unless_refused(tmp_path):
    full = write_encoder(tmp_path, WORDS)
    small = write_encoder(tmp_path, WORDS, file="onnx/model_quantized.onnx", seed=1)
    assert vector_of(None, tmp_path) == pytest.approx(unit(small["[CLS]"]), 1e-3)
    assert vector_of(None, tmp_path, int8=False) == pytest.approx(unit(full["[CLS]"]), 1e-3)


def test_links_and_mentions_go_but_hashtags_and_addresses_stay():
    texts = pa.array(["RT @a: #good day @b_1 https://t.co/x", "me@home.org C#", None])
    assert without_noise(texts).to_pylist() == ["good day", "me@home.org C#", ""]


def test_a_saved_encoder_is_the_same_and_its_key_follows_the_weights(tmp_path):
    write_encoder(tmp_path / "a", WORDS)
    write_encoder(tmp_path / "b", WORDS, seed=1)
    first, other = (find_encoder(EncoderSettings(name=str(tmp_path / name))) for name in "ab")
    first.save(str(tmp_path / "saved"))
    saved = read_encoder(str(tmp_path / "saved"))
    texts = pa.chunked_array([["good day", "bad"], ["good day"]])
    assert np.array_equal(saved.encode(texts), first.encode(texts))
    assert saved.encode(pa.array([], pa.string())).shape == (0, 16)
    assert saved.key == first.key != other.key


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: (folder / "onnx/model.onnx").unlink(), "no ONNX file"),
        (lambda folder: (folder / "onnx/model.onnx").write_text("version https://git-lfs"), "Cannot use"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "tokenizer.json"),
        (lambda folder: (folder / "encoder.json").write_text("{"), "damaged"),
    ],
)
def test_a_broken_folder_is_refused_with_the_cause(tmp_path, damage, cause):
    write_encoder(tmp_path, WORDS)
    damage(tmp_path)
    with pytest.raises(InputError, match=cause):
        find_encoder(EncoderSettings(name=str(tmp_path)))


@pytest.mark.slow
def test_the_default_encoder_ignores_a_texts_company(default_encoder):
    texts = ["I love this phone", "this phone is wonderful", "The committee meets on Tuesday " * 9]
    together = default_encoder.encode(pa.array(texts))
    assert np.array_equal(together, [default_encoder.encode(pa.array([text]))[0] for text in texts])
    assert together[0] @ together[1] > 0.6 > 0.2 > together[0] @ together[2]
