"""How often the 95% intervals of corrected shares hold the true share, in simulated corpora.

python benchmarks/intervals.py [--trials 1000]
"""

import argparse
from dataclasses import dataclass

import numpy as np

from sentimill.pipeline.shares import correct

# Rows are true classes and columns predicted ones.
THREE_CLASSES = ((0.65, 0.25, 0.10), (0.20, 0.50, 0.30), (0.07, 0.23, 0.70))
TWO_CLASSES = ((0.70, 0.30), (0.10, 0.90))
NEUTRAL_FORCED = ((0.80, 0.20), (0.35, 0.65), (0.12, 0.88))
ACCURATE = ((0.93, 0.07), (0.04, 0.96))


@dataclass(frozen=True)
class World:
    name: str
    errors: tuple = THREE_CLASSES
    mix: tuple = (0.2, 0.45, 0.35)
    months: int = 12
    posts: int = 5000  # In a typical month.
    sample: int = 500
    swing: float = 0.3  # How much the true mix varies between months, in log-odds.
    drift: float = 0.2  # The same for the classifier's errors.
    shock: float = 0.0  # In the first month the classifier leans this much further to the last class.


WORLDS = (
    World("three classes"),
    World("two classes", TWO_CLASSES, (0.4, 0.6)),
    World("two-class model, neutral labels", NEUTRAL_FORCED),
    World("95% accurate", ACCURATE, (0.4, 0.6)),
    World("5% negative", TWO_CLASSES, (0.05, 0.95)),
    World("2,000 labels", sample=2000),
    World("100 labels", sample=100),
    World("165 months", months=165),
    World("a third of the posts labelled", posts=120),
    World("errors never change", drift=0),
    World("errors change a lot", drift=0.6),
    World("one month fools the classifier", shock=2),
)


def trial(world, rng):
    """Counts of [month, predicted, true]: of all posts, and of a random sample of them."""
    mix = np.array(world.mix) * np.exp(rng.normal(0, world.swing, (world.months, len(world.mix))))
    lean = rng.normal(0, world.drift, (world.months, *np.shape(world.errors)))
    lean[0, :, -1] += world.shock
    errors = np.array(world.errors) * np.exp(lean)
    sizes = (world.posts * rng.lognormal(0, 0.4, world.months)).astype(int)
    true = rng.multinomial(sizes, mix / mix.sum(axis=1, keepdims=True))
    posts = rng.multinomial(true, errors / errors.sum(axis=2, keepdims=True)).transpose(0, 2, 1)
    return posts, rng.multivariate_hypergeometric(posts.ravel(), world.sample).reshape(posts.shape)


def judge(posts, sample):
    """For each group and class: whether it is thin, whether its interval holds, its half-width and its error."""
    truth = posts.sum(axis=1) / posts.sum(axis=(1, 2))[:, None]
    found = correct((posts - sample).sum(axis=2), sample)
    holds = (found.low <= truth + 1e-12) & (truth - 1e-12 <= found.high)
    thin = np.broadcast_to(found.thin[:, None], truth.shape)
    return np.stack([thin, holds, (found.high - found.low) / 2, abs(found.share - truth)], axis=2)


def simulate(world, trials, seed=0):
    """Rows of (thin, holds, half-width, error): overall, and as [trial, month, class] by month."""
    rng = np.random.default_rng(seed)
    drawn = [trial(world, rng) for _ in range(trials)]
    overall = [judge(posts.sum(axis=0, keepdims=True), sample.sum(axis=0, keepdims=True)) for posts, sample in drawn]
    return np.array(overall).reshape(-1, 4), np.array([judge(*pair) for pair in drawn])


def summary(rows):
    if len(rows) < 200:
        return ""
    _, holds, width, _ = rows.mean(axis=0) * 100
    return f"{holds:.1f}% ± {width:.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    trials = parser.parse_args().trials
    print("| corpus | overall | months | thin months | error in a month |\n|---|---|---|---|---|")
    for world in WORLDS:
        overall, months = simulate(world, trials)
        rows = (months[:, 0] if world.shock else months).reshape(-1, 4)
        cells = [summary(part) for part in (overall, rows[rows[:, 0] == 0], rows[rows[:, 0] == 1])]
        print(f"| {world.name} | {' | '.join(cells)} | {100 * rows[:, 3].mean():.1f} |", flush=True)


if __name__ == "__main__":
    main()
