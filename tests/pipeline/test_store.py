import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra import numpy as arrays

from sentimill.pipeline import store


@given(arrays.arrays(arrays.integer_dtypes() | arrays.boolean_dtypes(), arrays.array_shapes(min_dims=0, min_side=0)))
def test_arrays_come_back_as_they_were_written(array):
    store.write_arrays("memory://store/arrays", {"it": array})
    read = store.read_arrays("memory://store/arrays")["it"]
    assert (read.dtype, read.shape, read.tobytes()) == (array.dtype, array.shape, array.tobytes())


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    url = str(tmp_path / "file")
    store.write_bytes(url, b"old")
    with pytest.raises(RuntimeError), store.create(url) as file:
        file.write(b"half")
        raise RuntimeError
    assert store.read_bytes(url) == b"old"
    assert store.names(str(tmp_path)) == ["file"]


def test_an_arrow_array_has_nulls_where_asked():
    assert store.arrow(np.array([True, False, True]), np.array([True, True, False])).to_pylist() == [True, False, None]


def test_redaction_drops_passwords_and_signatures():
    text = "cannot read ftp://me:secret@host/a.csv or https://host/b.csv?Signature=abc&x=1 today"
    assert store.redact(text) == "cannot read ftp://host/a.csv or https://host/b.csv today"
