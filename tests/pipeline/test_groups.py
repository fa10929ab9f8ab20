from datetime import UTC, datetime

import pyarrow as pa
import pytest

from sentimill.pipeline.draw import Frame
from sentimill.pipeline.groups import group_names, month_shares
from sentimill.pipeline.report.record import Month
from sentimill.pipeline.seeds.classes import NEGATIVE, NEUTRAL, NONE, POLAR, POSITIVE


def month(name, negative, positive):
    return Month(name, negative + positive, 0, {}, {}, {"negative": negative, "neutral": 0, "positive": positive}, {})


JANUARY = month("2024-01", 20_000, 80_000)


def labelled(*kinds, posts=100_000, month=1):
    """Each kind is (how many, given, guessed) or (how many, given, guessed, written)."""
    rows = [
        (given, guessed, *(written or [guessed])) for count, given, guessed, *written in kinds for _ in range(count)
    ]
    columns = zip(("sentiment", "guessed", "written"), zip(*rows, strict=True), strict=True)
    frame = Frame(posts, f"2024-{month:02}", f"2024-{month:02}")
    return pa.table(
        {name: pa.array(values, pa.int8()) for name, values in columns}
        | {
            "sample": [frame.mark(number + 1, 0) for number in range(len(rows))],
            "created_at": [datetime(2024, month, 9, tzinfo=UTC)] * len(rows),
        }
    )


@pytest.mark.parametrize(
    ("by", "names"),
    [
        (None, ["all"] * 3),
        ("year", ["2023", "2024", "unknown"]),
        ("month", ["2023-12", "2024-01", "unknown"]),
        ("week", ["2023-12-25", "2024-01-01", "unknown"]),
        ("day", ["2023-12-31", "2024-01-01", "unknown"]),
        ("likes", ["3", "unknown", "10"]),
    ],
)
def test_groups(by, names):
    times = [datetime(2023, 12, 31, 23, 59, tzinfo=UTC), datetime(2024, 1, 1, tzinfo=UTC), None]
    assert group_names(pa.table({"created_at": times, "likes": [3, None, 10]}), by).to_pylist() == names


def test_without_a_sample_shares_are_uncorrected_and_have_no_interval():
    overall = month_shares([JANUARY], POLAR, None).overall
    assert (overall.basis, overall.share, overall.low) == ("uncorrected", {"negative": 0.2, "positive": 0.8}, None)


def test_without_predictions_there_are_no_shares():
    assert month_shares([month("2024-01", 0, 0)], POLAR, None) is None


def test_a_two_class_run_gains_a_neutral_share_from_its_sample():
    sample = labelled((100, NEGATIVE, NEGATIVE), (200, NEUTRAL, POSITIVE), (200, POSITIVE, POSITIVE))
    overall = month_shares([JANUARY], POLAR, sample).overall
    assert overall.share == pytest.approx({"negative": 0.2, "neutral": 0.4, "positive": 0.4}, abs=0.01)
    assert overall.predicted == {"negative": 0.2, "neutral": 0, "positive": 0.8}


def test_errors_are_judged_by_the_model_that_did_not_see_the_label():
    sample = labelled((100, NEGATIVE, NEGATIVE), (200, NEGATIVE, POSITIVE, NEGATIVE), (200, POSITIVE, POSITIVE))
    assert month_shares([JANUARY], POLAR, sample).overall.share["negative"] == pytest.approx(0.6, abs=0.01)


def test_irrelevant_posts_leave_the_population():
    sample = labelled((100, NEGATIVE, NEGATIVE), (300, NONE, POSITIVE), (100, POSITIVE, POSITIVE))
    shares = month_shares([JANUARY], POLAR, sample)
    assert (shares.left_out, shares.overall.sampled) == (300, 200)
    assert shares.overall.share["positive"] == pytest.approx(0.5, abs=0.01)


def test_a_month_added_after_the_draw_is_thin():
    sample = labelled((100, NEGATIVE, NEGATIVE), (50, NEGATIVE, POSITIVE), (350, POSITIVE, POSITIVE))
    shares = month_shares([JANUARY, month("2024-02", 500, 500)], POLAR, sample)
    assert [row.basis for row in (*shares.months, shares.overall)] == ["corrected", "thin", "thin"]


def test_a_densely_sampled_month_weighs_by_its_posts_and_not_by_its_sample():
    january = labelled((20, NEGATIVE, NEGATIVE), (80, POSITIVE, POSITIVE))
    february = labelled((200, NEGATIVE, NEGATIVE), (200, NEGATIVE, POSITIVE), posts=10_000, month=2)
    shares = month_shares([JANUARY, month("2024-02", 5000, 5000)], POLAR, pa.concat_tables([january, february]))
    assert (shares.overall.basis, shares.overall.sampled, shares.undrawn) == ("corrected", 500, [])
    assert shares.overall.share["negative"] == pytest.approx(30_000 / 110_000, abs=0.03)


def test_a_sample_of_a_smaller_corpus_corrects_nothing():
    shares = month_shares([JANUARY], POLAR, labelled((50, NEGATIVE, NEGATIVE), (50, POSITIVE, POSITIVE), posts=900))
    assert shares.overall.basis == "uncorrected"
    assert "drawn from 900 posts" in shares.problem
