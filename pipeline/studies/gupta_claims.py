"""A verdict on each claim of Gupta et al., for each encoder."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from sentimill.pipeline.store import Array
from sentimill.pipeline.studies.claims import UNSURE, Claim, Finding, Spread, all_of
from sentimill.pipeline.studies.gupta_curves import MANIFOLD, PRETRAINED, REVIEWS, SENTENCES, SOURCE, Curves, Tuned

FEW, MANY = slice(2), slice(-1, None)  # the two smallest numbers of labels, and the largest
POINT = 0.01  # a smaller difference counts as none


@dataclass(frozen=True)
class Results:
    """Of one encoder."""

    name: str
    tuned: dict[int, Tuned]  # by number of labels
    neighbours: int
    curves: dict[str, Curves]  # by corpus
    points: dict[str, Array]  # of the t-SNE plot, by corpus


def _helps_most_with_few(curves: Curves) -> Finding:
    few, many = curves.gain(MANIFOLD, FEW), curves.gain(MANIFOLD, MANY)
    return all_of(Spread.of(few).above(POINT), Spread.of(few - many).above()), _gains(curves, MANIFOLD)


def _does_not_help(curves: Curves) -> Finding:
    return Spread.of(curves.gain(MANIFOLD, FEW)).below(POINT), _gains(curves, MANIFOLD)


def _matches_all_labels(curves: Curves) -> Finding:
    gap = Spread.of(curves.accuracy[PRETRAINED][0] - curves.ceiling)
    evidence = f"{gap.points()} points with {curves.labels[0]} labels, against all {curves.all_labels:,}."
    return gap.above(-POINT), evidence


def _helps_only_with_few(curves: Curves) -> Finding:
    few, many = (Spread.of(curves.gain(PRETRAINED, points)) for points in (FEW, MANY))
    return all_of(few.above(POINT), many.below(POINT)), _gains(curves, PRETRAINED)


def _lie_apart(sentences: Curves, reviews: Curves) -> Finding:
    evidence = f"The overlap is {sentences.overlap.mean():.3f} for sentences, {reviews.overlap.mean():.3f} for reviews."
    return Spread.of(sentences.overlap - reviews.overlap).above(), evidence


def _gains(curves: Curves, method: str) -> str:
    few, many = (Spread.of(curves.gain(method, points)).points() for points in (FEW, MANY))
    return f"{few} points with {' and '.join(map(str, curves.labels[FEW]))} labels; {many} with {curves.labels[-1]:,}."


CLAIMS: Sequence[tuple[str, Callable[..., Finding], tuple[str, ...]]] = (
    ("Manifold regularisation helps, most with few labels, in the single corpus", _helps_most_with_few, (SOURCE,)),
    ("It does so on reviews", _helps_most_with_few, (REVIEWS,)),
    ("It does not help on sentences", _does_not_help, (SENTENCES,)),
    ("On sentences the pre-trained model matches training on all labels", _matches_all_labels, (SENTENCES,)),
    ("Reviews lie further from the source than sentences do", _lie_apart, (SENTENCES, REVIEWS)),
    ("On reviews pre-training helps only with few labels", _helps_only_with_few, (REVIEWS,)),
)


def gupta_claims(results: Mapping[str, Results]) -> Iterator[Claim]:
    for number, (text, judge, corpora) in enumerate(CLAIMS, 1):
        for encoder, own in results.items():
            if missing := [corpus for corpus in corpora if corpus not in own.curves]:
                ruling, evidence = UNSURE, f"Not run: set study.{missing[0]}."
            else:
                ruling, evidence = judge(*(own.curves[corpus] for corpus in corpora))
            yield Claim(number, f"{text} ({encoder})", ruling, evidence)
