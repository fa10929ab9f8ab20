"""The page of the study of Gupta et al., with a verdict on each of their claims for each encoder."""

from collections.abc import Mapping

import numpy as np

from sentimill.pipeline.report.charts import INK, Lines, Series
from sentimill.pipeline.report.page import Block, Chapter, Page, Text
from sentimill.pipeline.report.tables import COUNT, NUMBER, PERCENT, TEXT, Cell, Table
from sentimill.pipeline.studies.claims import claims_table
from sentimill.pipeline.studies.gupta_claims import Results, gupta_claims
from sentimill.pipeline.studies.gupta_curves import REVIEWS, SENTENCES, SOURCE, Curves
from sentimill.pipeline.transfer.findings import overlap_chart

PAPER = (
    "Gupta et al., “Semi-supervised and Transfer Learning Approaches for Low Resource Sentiment Classification”, 2018"
)
TITLES = {SOURCE: "Single corpus", SENTENCES: "Across corpora: sentences", REVIEWS: "Across corpora: reviews"}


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
    chapters = [Chapter("", [claims_table(list(gupta_claims(results)), caption), Text(setting)])]
    for corpus in sizes:
        charts = [_chart(corpus, encoder, own.curves[corpus]) for encoder, own in results.items()]
        chapters.append(Chapter(TITLES[corpus], charts))
    chapters.append(Chapter("Overlap", [_map(encoder, own) for encoder, own in results.items() if own.points]))
    chapters.append(Chapter("Tuning", [_settings(results)]))
    return Page("Transfer study", f"After {PAPER}", chapters)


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
    return Table("tuning", "Settings chosen on the development part", columns, rows, folded=True)
