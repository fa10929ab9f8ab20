"""Class shares by group, corrected for the classifier's bias with a random labelled sample.

A group's posts are stratified by predicted class, and the sample says what each stratum truly holds. That is
prediction-powered inference with a weight for each class, and it assumes nothing about the classifier. A group with few
sampled posts borrows from the others through an area-level model (Fay-Herriot), whose intervals hold only on average.
"""

from dataclasses import dataclass

import numpy as np

from sentimill.pipeline.store import Array

ENOUGH = 30  # A group with fewer sampled posts is thin.
_Z = 1.96
# How far a group's bias may stray from the common one, in standard deviations of a single label.
_SPREADS = np.geomspace(0.01, 1, 24)
_SPREAD_PRIOR = 2 * np.log(_SPREADS) - _SPREADS / 0.1  # A gamma with mean 0.2: about ten points of share.


@dataclass(frozen=True)
class Estimate:
    """Arrays of [group, true class]. `low` and `high` bound a 95% interval."""

    share: Array
    low: Array
    high: Array
    thin: Array  # [group]


def correct(unsampled: Array, sample: Array) -> Estimate:
    """Estimate each group's true shares.

    `unsampled[part, group, predicted]` counts the posts that were not drawn, and `sample[part, group, predicted, true]`
    those that were. A *part* is posts that all had the same chance of being drawn, which may be none: each is estimated
    from its own sample and weighed by its size. With one part, that axis may be left out.
    """
    groups, strata, classes = sample.shape[-3:]
    rest, drawn = unsampled.reshape(-1, strata), sample.reshape(-1, strata, classes)
    guess, centre = _unlabelled_shares(rest, drawn)
    known, size = drawn.sum(axis=1), rest.sum(axis=1, keepdims=True)

    def total(parts: Array) -> Array:
        return parts.reshape(-1, groups, parts.shape[1]).sum(axis=0)

    def reach(end: Array) -> Array:
        """The errors of separate samples partly cancel. Thin parts lean on one model, so theirs may not."""
        gaps, thin = size * np.abs(end - centre), guess.thin[:, None]
        return np.sqrt(total(np.where(thin, 0, gaps) ** 2)) + total(np.where(thin, gaps, 0))

    # Sampled posts need no estimate, so an interval closes as the sample nears the whole group.
    posts = np.maximum(total(known.sum(axis=1, keepdims=True) + size), 1e-9)
    share, middle = total(known + size * guess.share) / posts, total(known + size * centre) / posts
    low, high = middle - reach(guess.low) / posts, middle + reach(guess.high) / posts
    thin = total(guess.thin[:, None] * size)[:, 0] > 0
    return Estimate(share, low.clip(0, share), high.clip(share, 1), thin)


def _unlabelled_shares(rest: Array, sample: Array) -> tuple[Estimate, Array]:
    """Also the point around which each interval was built."""
    size = np.maximum(rest.sum(axis=1, keepdims=True), 1)
    weights = rest / size
    pooled = sample.sum(axis=0) + 0.5 * (sample.sum(axis=(0, 1)) + 0.5) / (sample.sum() + 0.5 * sample.shape[2])
    rates = pooled / pooled.sum(axis=1, keepdims=True)  # [predicted, true]
    chance = weights @ (rates * (1 - rates)) / size  # The posts' own luck, had we the true rates.

    own, own_variance = _from_own_sample(weights, sample, rates)
    borrowed, borrowed_variance = _from_all_groups(weights, size, sample, rates)
    thin = sample.sum(axis=(1, 2)) < ENOUGH
    centre = np.where(thin[:, None], borrowed, own)
    reach = _Z * np.sqrt(borrowed_variance + chance)
    modelled = np.clip([borrowed - reach, borrowed + reach], 0, 1)
    low, high = np.where(thin[:, None], modelled, _interval(own, own_variance + chance))
    # The borrowed estimate is the steadier, so go toward it, but stay well inside the group's own interval.
    step = borrowed - centre
    room = 0.8 * np.where(step > 0, high - centre, centre - low) / np.maximum(np.abs(step), 1e-12)
    return Estimate(centre + step * room.min(axis=1, keepdims=True).clip(0, 1), low, high, thin), centre


def _from_own_sample(weights: Array, sample: Array, rates: Array) -> tuple[Array, Array]:
    """The post-stratified estimate and its variance. Half a post at the common rates fills an empty stratum."""
    drawn = sample.sum(axis=2, keepdims=True)
    share = np.einsum("gk,gkc->gc", weights, (sample + 0.5 * rates) / (drawn + 0.5))
    # A stratum in which the sample happens to agree is not thereby certain.
    wary = (sample + 0.5) / (drawn + 1)
    return share, np.einsum("gk,gkc->gc", weights**2, wary * (1 - wary) / np.maximum(drawn, 1))


def _from_all_groups(weights: Array, size: Array, sample: Array, rates: Array) -> tuple[Array, Array]:
    """What the common rates make of each group, plus that group's modelled bias; and its variance."""
    common = weights @ rates
    mix = sample.sum(axis=(0, 2)) / sample.sum()
    overall = mix @ rates
    explained, unexplained = mix @ (rates - overall) ** 2, mix @ (rates * (1 - rates))
    # The common rates flatten real differences between groups, but not those that a small group has by luck.
    lead = common - overall
    real = np.maximum(np.average(lead**2 - explained / size, axis=0, weights=size[:, 0]), 1e-9)
    lead *= real / (real + explained / size)
    # If only the class mix differs between groups, they are flattened by this factor; if only the wording, by none.
    flattening = np.minimum(1 + unexplained / np.maximum(explained, 1e-9), 6)

    drawn = sample.sum(axis=(1, 2))
    residual = (sample.sum(axis=1) - sample.sum(axis=2) @ rates) / np.maximum(drawn, 1)[:, None]
    parts = [
        _bias(residual[:, c], drawn / unexplained[c], lead[:, c], flattening[c], np.sqrt(explained + unexplained)[c])
        for c in range(len(overall))
    ]
    bias, variance = np.stack(parts, axis=2)
    share = np.maximum(common + bias, 1e-6)
    return share / share.sum(axis=1, keepdims=True), variance


def _bias(residual: Array, precision: Array, lead: Array, flattening: float, scale: float) -> Array:
    """Posterior mean and variance of each group's bias, where bias = level + slope * lead + noise.

    The noise's size is not estimated but averaged over, since a small sample often makes it look like zero.
    """
    design = np.column_stack([np.ones_like(lead), lead])
    prior_mean, prior_precision = np.array([0, (flattening - 1) / 2]), np.diag([1, (3 / flattening) ** 2])
    surprise = residual - design @ prior_mean
    noise = (_SPREADS[:, None] * scale) ** 2
    borrowing = 1 / (1 + precision * noise)  # [spread, group], as are most of the rest.
    weight = precision * borrowing
    covariance = np.linalg.inv(prior_precision + np.einsum("sg,gi,gj->sij", weight, design, design))
    pull = (weight * surprise) @ design
    shift = np.einsum("sij,sj->si", covariance, pull)
    mean = borrowing * ((prior_mean + shift) @ design.T) + (1 - borrowing) * residual
    variance = noise * borrowing + borrowing**2 * np.einsum("gi,sij,gj->sg", design, covariance, design)

    misfit = weight @ surprise**2 - (pull * shift).sum(axis=1)
    belief = _SPREAD_PRIOR + (np.log(borrowing).sum(axis=1) + np.log(np.linalg.det(covariance)) - misfit) / 2
    belief = np.exp(belief - belief.max())
    bias = np.average(mean, axis=0, weights=belief)
    return np.stack([bias, np.average(variance + (mean - bias) ** 2, axis=0, weights=belief)])


def _interval(share: Array, variance: Array) -> tuple[Array, Array]:
    """Wilson's interval, for the size of plain sample that would have this variance."""
    inner = share.clip(np.sqrt(variance).clip(1e-9, 0.5), 1 - np.sqrt(variance).clip(1e-9, 0.5))
    return wilson(share, inner * (1 - inner) / np.maximum(variance, 1e-18))


def wilson(share: Array, size: Array) -> tuple[Array, Array]:
    """The 95% interval of a share of a plain random sample."""
    pull = _Z**2 / size
    centre = (share + pull / 2) / (1 + pull)
    half = np.sqrt(pull * np.maximum(share * (1 - share), 0) + pull**2 / 4) / (1 + pull)
    return (centre - half).clip(0, share), (centre + half).clip(share, 1)
