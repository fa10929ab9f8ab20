import numpy as np

from sentimill.pipeline.transfer.overlap import overlap, plane


def cloud(size, centre, seed):
    return np.random.default_rng(seed).normal(centre, 1, (size, 4))


def test_overlap_falls_from_one_to_zero_as_corpora_part_whatever_their_sizes():
    same, near, apart = (overlap(cloud(200, 0, 0), cloud(2000, centre, 1)) for centre in (0, 1, 10))
    assert same > 0.9 > 0.7 > near > 0.2 > apart == 0


def test_the_map_keeps_distant_corpora_apart():
    first, second = plane([cloud(40, 0, 0), cloud(60, 10, 1)], seed=0)
    assert (first.shape, second.shape) == ((40, 2), (60, 2))
    assert overlap(first, second) < 0.1
