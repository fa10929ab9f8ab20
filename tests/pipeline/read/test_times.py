from datetime import UTC, date, datetime, timedelta, timezone

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reading_aids import read, read_at_any_size, rows, saved

from sentimill.pipeline.errors import InputError
from sentimill.pipeline.read.times import NONE, looks_like_date, parse_times


def parsed(values, order=None):
    micros = parse_times(values if isinstance(values, pa.Array) else pa.array(values, pa.string()), order).micros
    return [None if one == NONE else str(np.datetime64(int(one), "us")).removesuffix(".000000") for one in micros]


SAME_INSTANT = """2022-03-25T14:30:00Z|2022-03-25 14:30|2022-03-25 14:30:00 UTC|2022-03-25T15:30:00.000+0100
2022-03-25 09:30:00 -05|2022-03-25 20:00:00+05:30|2022/3/25 14:30|2022-03-25 07:30:00 PDT| 2022-03-25T14:30:00Z
2022-03-25 15:30:00 +0100 CET|2022-03-25T15:30:00+01:00[Europe/Paris]|2022-03-25 16:30 GMT+2|2022年3月25日 14:30
Fri Mar 25 14:30:00 +0000 2022|Fri Mar 25 07:30:00 PDT 2022|Fri Mar 25 14:30:00 2022|Fri, 25 Mar 2022 14:30:00 GMT
Fri Mar 25 2022 15:30:00 GMT+0100 (Central European Standard Time)|25-Mar-22 14:30|25MAR2022 14:30:00
March 25, 2022 at 02:30PM|Friday, March 25th, 2022 2:30 p.m.|Mar 25, 2022 · 2:30 PM UTC|2:30 PM - 25 Mar 2022
2:30 PM · Mar 25, 2022|3/25/22 2:30\u202fPM|25/03/2022, 14:30:00|25.03.2022 14:30|20220325T143000Z|20220325143000
1648218600|1648218600.0|1648218600000|1648218600000000|1648218600000000000|1.6482186e+12|44645.604166666664"""


@pytest.mark.parametrize("written", SAME_INSTANT.replace("\n", "|").split("|"))
def test_one_instant_in_many_spellings(written):
    assert parsed([written]) == ["2022-03-25T14:30:00"]
    assert looks_like_date(written.strip())


def test_forms_may_mix_in_one_column():
    values = SAME_INSTANT.replace("\n", "|").split("|")
    assert parsed([None, *values, ""]) == [None, *["2022-03-25T14:30:00"] * len(values), None]


@pytest.mark.parametrize(
    "written", ["2022-02-30", "2022-13-01", "2022-03-25 14:61", "2022-03-25 14:30 IST", "1.64E+12", "12", "0001-01-01"]
)
def test_what_is_no_time_is_not_guessed(written):
    assert parsed([written]) == [None]


def test_midnight_and_noon():
    assert parsed(["Mar 5, 2022 12:01 AM", "Mar 5, 2022 12:01 PM"]) == ["2022-03-05T00:01:00", "2022-03-05T12:01:00"]


def test_typed_columns():
    paris = pa.array([1648218600], pa.timestamp("s", "Europe/Paris"))
    assert (
        parsed(paris) == parsed(pa.array([1648218600.0])) == parsed(pa.array([1648218600])) == ["2022-03-25T14:30:00"]
    )
    assert parsed(pa.array([date(2022, 3, 25), None])) == ["2022-03-25T00:00:00", None]


@given(st.datetimes(datetime(1971, 1, 1), datetime(2060, 1, 1)), st.integers(-48, 56))
def test_agrees_with_datetime(moment, quarters):
    local = moment.replace(tzinfo=UTC).astimezone(timezone(timedelta(minutes=15 * quarters)))
    forms = ["%Y-%m-%dT%H:%M:%S.%f%z", "%d/%m/%Y %H:%M:%S.%f %z", "%b %d, %Y %I:%M:%S.%f %p %z"]
    assert parsed([local.strftime(form) for form in forms], "day-first") == [moment.isoformat()] * 3


def dated(folder, *dates):
    return saved(folder, "a.csv", "date,text\n" + "".join(f"{date},a post of some words\n" for date in dates))


def test_a_late_date_settles_the_whole_file(tmp_path):
    path = dated(tmp_path, *["03/04/2022"] * 400, "03/25/2022")
    assert rows(read(path, split_bytes=2000).table)[0][1] == "2022-03-04T00:00:00Z"


def test_the_order_is_asked_for_and_then_obeyed(tmp_path):
    path = dated(tmp_path, "03/04/2022", "05/05/2022")
    with pytest.raises(InputError, match=r"03/04/2022.*--date-order"):
        read(path)
    assert rows(read(path, date_order="day-first").table)[0][1] == "2022-04-03T00:00:00Z"
    assert rows(read(path, time_column="none").table)[0][1] is None


@pytest.mark.parametrize("size", [30, 2**20])
def test_a_file_of_both_orders_is_refused(tmp_path, size):
    with pytest.raises(InputError, match="cannot be"):
        read(dated(tmp_path, "25/03/2022", "03/04/2022", "03/25/2022"), split_bytes=size)


def test_a_few_bad_times_are_a_warning_and_many_a_refusal(tmp_path, caplog):
    posts = read_at_any_size(dated(tmp_path, "2022-03-25", "soon", "2022-03-26", "NaT"))
    assert (posts.tally.times, posts.tally.bad_times) == (2, 1)
    assert "a.csv, line 3: 'soon'" in caplog.text
    with pytest.raises(InputError, match=r"25 mars 2022.*--time-column"):
        read(dated(tmp_path, "25 mars 2022"))


def test_a_date_and_a_time_in_two_columns(tmp_path):
    path = saved(tmp_path, "a.csv", "Date,Time,Text\n25/03/2022,14:30,one\n26/03/2022,,two\n")
    assert [row[1] for row in rows(read(path).table)] == ["2022-03-25T14:30:00Z", "2022-03-26T00:00:00Z"]


def test_a_time_column_of_an_unusual_name(tmp_path):
    path = saved(tmp_path, "a.csv", "user_created,Mention Date,text\n2010-01-01,2022-03-25,one\n")
    assert rows(read(path).table)[0][1] == "2022-03-25T00:00:00Z"


def test_too_many_months(tmp_path):
    with pytest.raises(InputError, match=r"read\.max_months"):
        read(dated(tmp_path, *(f"{year}-{month:02}-01" for year in range(1900, 2001) for month in range(1, 13))))
