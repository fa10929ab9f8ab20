"""The page of the study of Gupta et al., with a verdict on each of their claims for each encoder."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sentimill.pipeline.report.charts import INK, Lines, Series
from sentimill.pipeline.report.page import Block, Chapter, Page, Text
from sentimill.pipeline.report.tables import COUNT, NUMBER, PERCENT, TEXT, Cell, Table
from sentimill.pipeline.store import Array
from sentimill.pipeline.studies.claims import UNSURE, Claim, Ruling, Spread, all_of, claims_table
from sentimill.pipeline.studies.gupta_curves import MANIFOLD, PRETRAINED, REVIEWS, SENTENCES, SOURCE, Curves, Tuned
from sentimill.pipeline.transfer.findings import overlap_chart

FEW, MANY = slice(2), slice(-1, None)  # the two smallest numbers of labels, and the largest
POINT = 0.01  # a smaller difference counts as none
TITLES = {SOURCE: "Single corpus", SENTENCES: "Across corpora: sentences", REVIEWS: "Across corpora: reviews"}


@dataclass(frozen=True)
class Results:
    """Of one encoder."""

    name: str
    tuned: dict[int, Tuned]  # by number of labels
    neighbours: int
    curves: dict[str, Curves]  # by corpus
    points: dict[str, Array]  # of the t-SNE plot, by corpus


def _helps_most_with_few(curves: Curves) -> tuple[Ruling, str]:
    few, many = curves.gain(MANIFOLD, FEW), curves.gain(MANIFOLD, MANY)
    return all_of(Spread.of(few).above(POINT), Spread.of(few - many).above()), _gains(curves, MANIFOLD)


def _does_not_help(curves: Curves) -> tuple[Ruling, str]:
    return Spread.of(curves.gain(MANIFOLD, FEW)).below(POINT), _gains(curves, MANIFOLD)


def _matches_all_labels(curves: Curves) -> tuple[Ruling, str]:
    gap = Spread.of(curves.accuracy[PRETRAINED][0] - curves.ceiling)
    return gap.above(
        -POINT
    ), f"{gap.points()} points with {curves.labels[0]} labels, against all {curves.all_labels:,}."


def _helps_only_with_few(curves: Curves) -> tuple[Ruling, str]:
    few, many = (Spread.of(curves.gain(PRETRAINED, points)) for points in (FEW, MANY))
    return all_of(few.above(POINT), many.below(POINT)), _gains(curves, PRETRAINED)


def _lie_apart(sentences: Curves, reviews: Curves) -> tuple[Ruling, str]:
    evidence = f"The overlap is {sentences.overlap.mean():.3f} for sentences, {reviews.overlap.mean():.3f} for reviews."
    return Spread.of(sentences.overlap - reviews.overlap).above(), evidence


def _gains(curves: Curves, method: str) -> str:
    few, many = (Spread.of(curves.gain(method, points)).points() for points in (FEW, MANY))
    return f"{few} points with {' and '.join(map(str, curves.labels[FEW]))} labels; {many} with {curves.labels[-1]:,}."


CLAIMS: Sequence[tuple[str, Callable[..., tuple[Ruling, str]], tuple[str, ...]]] = (
    ("Manifold regularisation helps, most with few labels, in the single corpus", _helps_most_with_few, (SOURCE,)),
    ("It does so on reviews", _helps_most_with_few, (REVIEWS,)),
    ("It does not help on sentences", _does_not_help, (SENTENCES,)),
    ("On sentences the pre-trained model matches training on all labels", _matches_all_labels, (SENTENCES,)),
    ("Reviews lie further from the source than sentences do", _lie_apart, (SENTENCES, REVIEWS)),
    ("On reviews pre-training helps only with few labels", _helps_only_with_few, (REVIEWS,)),
)


def claims(results: Mapping[str, Results]) -> Iterator[Claim]:
    for number, (text, judge, corpora) in enumerate(CLAIMS, 1):
        for encoder, own in results.items():
            if missing := [corpus for corpus in corpora if corpus not in own.curves]:
                ruling, evidence = UNSURE, f"Not run: set study.{missing[0]}."
            else:
                ruling, evidence = judge(*(own.curves[corpus] for corpus in corpora))
            yield Claim(number, f"{text} ({encoder})", ruling, evidence)


def page(results: Mapping[str, Results], sizes: Mapping[str, int], draws: int) -> Page:
    """`results` are by the kind of encoder, and `sizes` by corpus."""
    caption = (
        f"Differences in test accuracy from supervised training on the same labels, with 95% intervals over {draws} "
        "draws of the labels. The test part is fixed. A difference of under a point counts as none."
    )
    setting = (
        f"Texts used: {', '.join(f'{size:,} of the {corpus}' for corpus, size in sizes.items())}. The source is split "
        "in thirds, and the others in halves. Settings are tuned on the source's development third. "
        f"Encoders: {'; '.join(own.name for own in results.values())}. The network sees the vectors alone."
    )
    chapters = [Chapter("", [claims_table(list(claims(results)), caption), Text(setting)])]
    for corpus in sizes:
        charts = [_chart(corpus, encoder, own.curves[corpus]) for encoder, own in results.items()]
        chapters.append(Chapter(TITLES[corpus], charts))
    chapters.append(Chapter("Overlap", [_map(encoder, own) for encoder, own in results.items() if own.points]))
    chapters.append(Chapter("Settings", [_settings(results)]))
    return Page("Few labels: Gupta et al. 2018", "Manifold regularisation and pre-training", chapters)


def _chart(corpus: str, encoder: str, curves: Curves) -> Block:
    series = [
        Series(method, values.mean(axis=1), low=values.min(axis=1), high=values.max(axis=1))
        for method, values in curves.accuracy.items()
    ]
    ceiling = np.full(len(curves.labels), curves.ceiling.mean())
    series.append(Series(f"all {curves.all_labels:,} labels", ceiling, colour=INK, dashed=True))
    before = (
        "" if curves.untouched is None else f" Before any label, the pre-trained network has {curves.untouched:.1%}."
    )
    return Lines(
        name=f"{corpus}-{encoder}",
        title=f"Accuracy on the {corpus}, {encoder}",
        series=series,
        x=curves.labels,
        x_label="Labels",
        y_label="Test accuracy",
        y_format=PERCENT,
        log_x=True,
        caption=f"Lines are means, and bands span the draws.{before}",
    )


def _map(encoder: str, own: Results) -> Block:
    overlaps = [f"{corpus} {curves.overlap.mean():.3f}" for corpus, curves in own.curves.items() if corpus != SOURCE]
    caption = f"Overlap with the source, from 0 (apart) to 1 (alike): {', '.join(overlaps)}."
    return overlap_chart(f"overlap-{encoder}", f"The corpora, {encoder}", own.points, caption)


def _settings(results: Mapping[str, Results]) -> Table:
    rows: list[list[Cell]] = [
        [encoder, labels, method, candidate.hidden, *candidate.gammas(labels, own.neighbours)]
        for encoder, own in results.items()
        for labels, tuned in own.tuned.items()
        for method, candidate in vars(tuned).items()
    ]
    columns = {"Encoder": TEXT, "Labels": COUNT, "Method": TEXT, "Hidden units": COUNT, "γA": NUMBER, "γI": NUMBER}
    return Table("settings", "Settings chosen on the development part", columns, rows, folded=True)
