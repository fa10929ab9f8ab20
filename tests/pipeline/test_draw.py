import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sentimill.pipeline.draw import Frame, verify

MONTHS = {"2024-01": 4000, "2024-02": 5000, "unknown": 1000}
FRAME = Frame.of(MONTHS)


def marks(numbers, seed=0, frame=FRAME):
    return [frame.mark(number, seed) for number in numbers]


@given(st.integers(0, 3000), st.integers(1, 3000), st.integers(0, 9))
def test_a_larger_draw_begins_with_the_smaller(posts, size, seed):
    frame = Frame(posts, "", "")
    small, large = frame.draw(size, seed), frame.draw(size + 2000, seed)
    assert len(set(small)) == len(small) == min(size, posts)
    assert small.tolist() == large[: len(small)].tolist()


def test_every_post_is_equally_likely():
    counts = np.bincount(np.concatenate([Frame(10, "", "").draw(3, seed) for seed in range(3000)]))
    assert len(counts) == 10
    assert abs(counts - 900).max() < 4 * np.sqrt(3000 * 0.3 * 0.7)


def test_a_sample_stands_in_any_order_and_among_other_labels():
    standing = verify([None, "batch 2", *marks(range(100, 0, -1))], MONTHS)
    assert (sorted(standing.rows), standing.frames) == (list(range(2, 102)), [FRAME])


def test_rows_picked_from_further_down_are_not_part_of_it():
    assert verify(marks([*range(1, 101), 250, 300, 499]), MONTHS).rows == list(range(100))


def test_every_other_row_is_no_sample():
    standing = verify(marks(range(2, 500, 2)), MONTHS)
    assert (standing.frames, "may not be random" in standing.problem) == ([], True)


def test_a_mark_copied_or_filled_down_onto_other_rows_proves_nothing():
    filled = [FRAME.mark(50, seed) for seed in range(1, 200)]
    assert verify([*marks(range(1, 51)), *filled, *marks([50] * 200)], MONTHS).rows == list(range(49))


def test_draws_with_different_seeds_add_up():
    assert len(verify(marks(range(1, 21)) + marks(range(1, 21), seed=1), MONTHS).rows) == 40


def test_new_months_leave_a_sample_standing_but_more_posts_in_its_own_do_not():
    assert verify(marks(range(1, 101)), MONTHS | {"2024-03": 9000}).frames == [FRAME]
    assert "now hold 14,000" in verify(marks(range(1, 101)), MONTHS | {"2024-02": 9000}).problem


def test_draws_from_different_months_all_stand():
    more = MONTHS | {"2024-03": 9000}
    standing = verify(marks(range(1, 101)) + marks(range(1, 41), frame=Frame.of(more)), more)
    assert (sorted(standing.rows), standing.frames) == (list(range(140)), [Frame.of(more), FRAME])


def test_a_draw_that_fails_is_named_beside_one_that_stands():
    more = MONTHS | {"2024-03": 9000}
    standing = verify(marks(range(1, 101)) + marks(range(1, 11), frame=Frame.of(more)), more)
    assert (standing.rows, standing.frames, "only 10" in standing.problem) == (list(range(100)), [FRAME], True)


def test_labels_without_marks_raise_no_problem():
    assert verify([None] * 100, MONTHS).problem == ""
