import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentimill.pipeline.errors import InputError
from sentimill.pipeline.seeds.spelling import count_values, decide


def read(values, custom=None):
    column = pa.chunked_array([values], pa.string())
    return decide(count_values(column), custom).apply(column).tolist()


@pytest.mark.parametrize(
    ("values", "sentiments"),
    [
        (["Negative", " NEUTRAL ", "pos"], [0, 1, 2]),
        (["0", "1"], [0, 2]),
        (["0", "4"], [0, 2]),
        (["0", "2", "4"], [0, 1, 2]),
        (["0", "1", "2"], [0, 1, 2]),
        (["-1", "0", "1"], [0, 1, 2]),
        (["-1", "1"], [0, 2]),
        (["−1", "0,0", "+1", "1.0", "'-1"], [0, 1, 2, 2, 0]),
        (["0", "1", "", " ", None, "NaN"], [0, 2, -1, -1, -1, -1]),
        (["positive", "irrelevant"], [2, -1]),
        ([None], [-1]),
    ],
)
def test_usual_spellings(values, sentiments):
    assert read(values) == sentiments


@pytest.mark.parametrize("values", [["0", "2"], ["1", "2"], ["2", "4"], ["0"], ["1"]])
def test_a_set_that_fits_two_readings_is_refused(values):
    with pytest.raises(InputError, match=r"more than one way.*seeds\.label_map"):
        read(values)


@pytest.mark.parametrize("values", [["1", "2", "3", "4", "5"], ["1", "2", "3"], ["0", "1", "4"], ["0.3", "0.9"]])
def test_other_numbers_are_never_guessed_at(values):
    with pytest.raises(InputError, match="no known spelling"):
        read(values)


def test_unknown_values_are_listed_and_known_ones_are_not():
    with pytest.raises(InputError, match=r"spelling: 'postive' \(2\), 'meh' \(1\)\. "):
        read(["positive", "postive", "meh", "postive"])


@pytest.mark.parametrize(
    ("values", "custom", "sentiments"),
    [
        (["Good", "bad", "spam"], {"good": "positive", "BAD": "negative", "spam": None}, [2, 0, -1]),
        (["0", "1.0"], {"0": "positive", "1": "negative"}, [2, 0]),
        (["0", "1", "9"], {"9": None}, [0, 2, -1]),
        (["0", "1", "2"], {"2": "neutral"}, [0, 2, 1]),
        (["0", "1", "2"], {"2": "positive"}, [0, 1, 2]),
        (["neutral", "irrelevant"], {"neutral": None, "irrelevant": "neutral"}, [-1, 1]),
    ],
)
def test_a_map_outranks_the_usual_spellings(values, custom, sentiments):
    assert read(values, custom) == sentiments


def test_left_out_values_are_counted_and_blanks_are_not():
    spelling = decide({"0": 40, "4": 1500, "irrelevant": 5, "": 9})
    assert spelling.left_out == 5
    assert spelling.describe() == "'0' = negative (40), '4' = positive (1,500), 'irrelevant' left out (5)"


@given(st.lists(st.sampled_from(["-1", "0", "1", "2", "4", "1.0", "pos", "", "inf"]) | st.text(max_size=3), max_size=6))
def test_the_order_of_rows_changes_nothing(values):
    try:
        forward = read(values)
    except InputError:
        with pytest.raises(InputError):
            read(values[::-1])
    else:
        assert read(values[::-1]) == forward[::-1]
