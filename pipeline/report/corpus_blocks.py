"""What became of a run's records, and where its seeds came from."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sentimill.pipeline.report.charts import PALE, Bars, Series, Stack
from sentimill.pipeline.report.methods import lexicon_may_seed
from sentimill.pipeline.report.page import Block, Text
from sentimill.pipeline.report.record import Marker, Month, Report, Step
from sentimill.pipeline.report.tables import COUNT, PERCENT, TEXT, Cell, Table
from sentimill.pipeline.seeds.classes import CLASSES, POLAR

_MARKERS = 10
_SOURCES = {"given": "given label", "seed": "seed label", "model": "labelled by the model"}


def seed_blocks(report: Report) -> list[Block]:
    seeds = {name: [month.seeds.get(name, 0) for month in report.months] for name in CLASSES}
    totals = ", ".join(f"{sum(counts):,} {name}" for name, counts in seeds.items() if any(counts)) or "none"
    pool = sum(month.pool for month in report.months)
    blocks: list[Block] = [
        Text(f"Seeds are posts whose label is taken as known: {totals}. The pool has {pool:,} more to learn from."),
        *_by_month(report.months, "seeds", "Seeds by month", [Series(n, c) for n, c in seeds.items() if any(c)]),
        *_by_month(
            report.months, "pool", "Pool by month", [Series("pool", [m.pool for m in report.months], colour=PALE)]
        ),
    ]
    if note := _on_lexicon(report):
        blocks.insert(1, Text(note, "note"))
    markers = sorted((marker for marker in report.markers if marker.posts), key=lambda row: (-row.seeds, -row.posts))
    if not markers:
        return blocks
    tables = [_markers(name, [marker for marker in markers if marker.sentiment == name]) for name in POLAR]
    return [*blocks, *tables, _agreement(report.agreement)]


def _on_lexicon(report: Report) -> str:
    if report.stream:  # `learning` speaks only of the last window.
        return "Where a window's markers were too few, a sentiment lexicon gave seeds too." * lexicon_may_seed(report)
    count = report.learning.lexicon_seeds
    return f"Markers were too few, so {count:,} of the seeds came from a sentiment lexicon." * bool(count)


def _markers(name: str, markers: Sequence[Marker]) -> Table:
    columns = {"Marker": TEXT, "Posts": COUNT, "Seeds": COUNT, "Yield": PERCENT}
    rows: list[list[Cell]] = [[one.marker, one.posts, one.seeds, one.seeds / one.posts] for one in markers]
    full = Table(f"markers-{name}", f"{name.capitalize()} markers", columns, rows, small=True)
    caption = f"The first {_MARKERS} of {len(rows):,}." * (len(rows) > _MARKERS)
    return replace(full, rows=rows[:_MARKERS], caption=caption, full=full)


def _agreement(agreement: Mapping[str, Mapping[str, int]]) -> Table:
    rows: list[list[Cell]] = [
        [name, *(counts.get(other, 0) for other in CLASSES), counts.get(name, 0) / max(sum(counts.values()), 1)]
        for name, counts in agreement.items()
    ]
    columns = {"Markers \\ SentiWordNet": TEXT} | dict.fromkeys(CLASSES, COUNT) | {"Agree": PERCENT}
    return Table("agreement", "Markers against SentiWordNet", columns, rows, caption="Posts with markers of one kind.")


def _by_month(months: Sequence[Month], name: str, title: str, series: Sequence[Series]) -> list[Block]:
    dated = [index for index, month in enumerate(months) if month.month != "unknown"]
    if len(dated) < 2 or not series:
        return []
    return [
        Stack(
            name=name,
            title=title,
            x=[months[index].month for index in dated],
            x_label="Month (UTC)",
            y_label="Posts",
            y_format=COUNT,
            series=[Series(one.name, [one.values[index] for index in dated], colour=one.colour) for one in series],
            caption="Without the posts that have no time." if len(dated) < len(months) else "",
            small=name != "labels",
        )
    ]


def record_blocks(report: Report) -> list[Block]:
    records = report.records
    fates = {
        **{_SOURCES.get(source, source): count for source, count in records.labelled.items()},
        "prediction, but no label": records.abstained,
        **{f"skipped: {reason}": count for reason, count in records.skipped.items()},
        "notice": records.notices,
        "unreadable": records.unreadable,
    }
    fates = {fate: count for fate, count in fates.items() if count}
    total = (
        f"{records.read:,} records read = {records.written:,} rows written + {records.notices:,} notices + "
        f"{records.unreadable:,} unreadable."
    )
    repeats = f" {records.repeats:,} rows repeat another's id, time and text, and count once." * bool(records.repeats)
    labels = [Series(name, [month.labels.get(name, 0) for month in report.months]) for name in report.classes]
    unlabelled = [month.posts - sum(month.labels.values()) for month in report.months]
    return [
        Text(total + repeats + " The first unreadable ones are listed in unreadable.csv." * bool(records.unreadable)),
        Bars(
            name="records",
            title="Where every record went",
            x=list(fates),
            x_label="Outcome",
            y_label="Records",
            y_format=COUNT,
            series=[Series("records", list(fates.values()))],
            caption="Every post that was not skipped has a prediction. A label is given, seeded or confident.",
        ),
        *_by_month(report.months, "labels", "Labels by month", [*labels, Series("no label", unlabelled, colour=PALE)]),
    ]


def cleaning_blocks(report: Report) -> list[Block]:
    if not report.funnel:
        return []
    rows: list[list[Cell]] = [[step.name, step.posts, step.words, step.distinct_words] for step in report.funnel]
    columns = {"After": TEXT, "Posts": COUNT, "Words": COUNT, "Distinct words": COUNT}
    charts = [steps_chart(report.funnel, what, "cleaning", f"{what} left") for what in ("Words", "Distinct words")]
    return [*charts, Table("cleaning", "What each step leaves", columns, rows, caption="Distinct words are estimates.")]


def steps_chart(steps: Sequence[Step], what: str, stem: str, title: str, caption: str = "") -> Bars:
    """`what` is Posts, Words or Distinct words."""
    counts = [{"Posts": step.posts, "Words": step.words, "Distinct words": step.distinct_words}[what] for step in steps]
    return Bars(
        name=f"{stem}-{what.lower().replace(' ', '-')}",
        title=title,
        x=[step.name for step in steps],
        x_label="After",
        y_label=what,
        y_format=COUNT,
        series=[Series(what, counts)],
        caption=caption,
        small=what != "Posts",
    )
