import runpy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from sentimill.pipeline.shares import correct

coverage = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "intervals.py"))
WORLDS = {world.name: world for world in coverage["WORLDS"]}


def test_the_overall_share_can_be_checked_on_paper():
    # Of 80% predicted positive, three quarters are; of the other 20%, a tenth.
    found = correct(np.array([[200_000, 800_000]]), np.array([[[900, 100], [1000, 3000]]]))
    assert found.share[0, 1] == pytest.approx(0.8 * 0.75 + 0.2 * 0.1, abs=1e-3)
    reach = 1.96 * np.sqrt(0.8**2 * 0.75 * 0.25 / 4000 + 0.2**2 * 0.1 * 0.9 / 1000)
    assert (found.high - found.low)[0, 1] / 2 == pytest.approx(reach, rel=0.02)


# With 100 labels every month is thin, and its interval a little too wide: it holds the truth 97 times.
@pytest.mark.parametrize(
    ("name", "most"), [("three classes", 0.97), ("two-class model, neutral labels", 0.97), ("100 labels", 0.98)]
)
def test_intervals_cover_the_truth_95_times_in_100(name, most):
    overall, months = coverage["simulate"](WORLDS[name], 1000)
    assert 0.93 <= overall[:, 1].mean() <= 0.97
    assert 0.93 <= months[..., 1].mean() <= most


def test_thin_months_are_covered_on_average():
    _, months = coverage["simulate"](WORLDS["165 months"], 100)
    assert months[..., 0].all()
    assert 0.93 <= months[..., 1].mean() <= 0.97


def test_a_month_with_its_own_sample_is_covered_when_the_classifier_fails_there():
    _, months = coverage["simulate"](WORLDS["one month fools the classifier"], 150)
    fooled = months[:, 0].reshape(-1, 4)
    assert fooled[fooled[:, 0] == 0, 1].mean() >= 0.93


def test_a_thin_interval_can_reach_a_share_of_one():
    # The classifier is right 80% of the time, and the last groups are wholly of the first class.
    mixed, pure = np.array([[400, 100], [100, 400]]), np.array([[800, 0], [200, 0]])
    posts = np.array([mixed] * 20 + [pure] * 5)
    found = correct(posts.sum(axis=2), posts // 50)
    assert found.thin.all()
    assert (found.high[-1, 0], found.low[-1, 0] > 0.75) == (1, True)


def test_a_group_that_is_labelled_whole_has_no_error():
    found = correct(np.array([[0, 0], [500, 500]]), np.array([[[3, 1], [1, 5]], [[20, 5], [5, 20]]]))
    assert found.low[0].tolist() == found.high[0].tolist() == [0.4, 0.6]
    assert not found.thin.any()


def test_posts_that_came_after_the_draw_make_a_group_thin_and_less_sure():
    unsampled, sample = np.array([[5000, 5000]]), np.array([[[200, 50], [50, 200]]])
    before, after = correct(unsampled, sample), correct(np.stack([unsampled] * 2), np.stack([sample, 0 * sample]))
    assert (before.thin[0], after.thin[0]) == (False, True)
    assert (after.high - after.low > 1.5 * (before.high - before.low)).all()


@pytest.mark.parametrize("drawn", [[500, 50], [500, *[40] * 11]])
@pytest.mark.parametrize("mix", [[0.3, 0.3, 0.4], [0.05, 0.35, 0.6]])
def test_parts_sampled_at_different_rates_are_covered_together(drawn, mix):
    rng, covered = np.random.default_rng(0), []
    for _ in range(250):
        errors = [rng.dirichlet(8 + 24 * row, len(drawn)) for row in np.eye(3)]  # [true][part, predicted]
        chances = np.stack(errors, axis=2) * rng.dirichlet(30 * np.array(mix), len(drawn))[:, None]
        posts = np.array([rng.multinomial(5000, part.ravel()) for part in chances])
        sample = np.array([rng.multivariate_hypergeometric(*pair) for pair in zip(posts, drawn, strict=True)])
        posts, sample = (counts.reshape(-1, 1, 3, 3) for counts in (posts, sample))
        found, truth = correct((posts - sample).sum(axis=3), sample), posts.sum(axis=(0, 1, 2)) / posts.sum()
        covered.append((found.low[0] <= truth) & (truth <= found.high[0]))
    assert 0.925 <= np.mean(covered) <= 0.975


@given(
    arrays(np.int64, (2, 4, 3), elements=st.sampled_from([0, 1, 50, 10**9])),
    arrays(np.int64, (2, 4, 3, 3), elements=st.sampled_from([0, 1, 40])).filter(np.any),
)
def test_shares_sum_to_one_inside_their_intervals(unsampled, sample):
    found = correct(unsampled, sample)
    peopled = unsampled.sum(axis=(0, 2)) + sample.sum(axis=(0, 2, 3)) > 0
    assert found.share.sum(axis=1)[peopled] == pytest.approx(1)
    bounds = np.stack([0 * found.low, found.low, found.share, found.high, 1 + 0 * found.low])
    assert (np.diff(bounds, axis=0) >= -1e-9).all()
