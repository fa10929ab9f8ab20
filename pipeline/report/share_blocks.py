"""Class shares, overall and over time."""

from collections.abc import Sequence

from sentimill.pipeline.report.charts import Bars, Chart, Lines, Series
from sentimill.pipeline.report.page import Block, Facts
from sentimill.pipeline.report.record import Share, Shares
from sentimill.pipeline.report.tables import COUNT, PERCENT, TEXT, Cell, Table
from sentimill.pipeline.report.wording import with_interval
from sentimill.pipeline.shares import ENOUGH

FEW_POSTS = 30  # The share of so few posts is mostly luck, and would swamp the chart.
_MANY_MONTHS = 36
NOTES = {
    "uncorrected": "These are shares of predictions, with the classifier's bias in them. "
    "Correction needs a labelled random sample: see `sentimill sample`.",
    "thin": f"With under {ENOUGH} sampled posts, or posts newer than the sample, a group borrows from the others. "
    "Such intervals hold on average, but not where the classifier errs unusually.",
}


def share_blocks(shares: Shares) -> list[Block]:
    overall = shares.overall
    facts = Facts([(f"{share:.1%}", f"{name}, {_interval(overall, name)}") for name, share in overall.share.items()])
    table = share_table([overall, *shares.months], "month")
    charts = [_over_time(shares, shares.months, "month") or _overall(overall)]
    # A sample that is spread over years says little of any one month, and more of each year.
    if sum(row.basis == "thin" for row in shares.months) > _MANY_MONTHS:
        charts[:0] = filter(None, [_over_time(shares, shares.years, "year")])
    return [facts, *charts, table]


def share_table(rows: Sequence[Share], by: str) -> Table:
    """A reader sees each interval beside its share; the CSV has a column for each end."""
    corrected, classes = any(row.low for row in rows), list(rows[0].share if rows else ())
    figures = {"posts": COUNT} | ({"sampled": COUNT} if corrected else {}) | {"basis": TEXT}
    exact = {f"{name}{end}": PERCENT for name in classes for end in (("", " low", " high") if corrected else ("",))}
    columns = {("group" if by in figures | exact else by): TEXT} | figures
    shown: list[list[Cell]] = []
    full: list[list[Cell]] = []
    for row in rows:
        start: list[Cell] = [row.group, row.posts, *[row.sampled] * corrected, row.basis]
        shown.append([*start, *(with_interval(row, name) for name in classes)])
        full.append([*start, *(part[name] for name in classes for part in (row.share, row.low, row.high) if part)])
    return Table(
        f"shares-by-{by}",
        f"Shares by {by}, as a table",
        columns | dict.fromkeys(classes, PERCENT),
        shown,
        caption="In brackets are 95% intervals." * corrected,
        folded=True,
        full=Table("", "", columns | exact, full),
    )


def _interval(share: Share, name: str) -> str:
    if share.low is None or share.high is None:
        return "uncorrected"
    return f"95% interval {100 * share.low[name]:.1f} to {100 * share.high[name]:.1f}"


def _series(rows: Sequence[Share], name: str) -> Series:
    low, high = ([part[name] for part in parts if part] for parts in ([r.low for r in rows], [r.high for r in rows]))
    return Series(name, [row.share[name] for row in rows], low=low or None, high=high or None)


def _over_time(shares: Shares, every: Sequence[Share], period: str) -> Chart | None:
    rows = [row for row in every if row.group != "unknown" and row.posts >= FEW_POSTS]
    if len(rows) < 2:
        return None
    corrected = shares.overall.basis != "uncorrected"
    notes = ["Bands are 95% intervals." if corrected else "Shares of predictions, with the classifier's bias in them."]
    if thin := sum(row.basis == "thin" for row in rows):
        notes.append(f"{thin} of these {len(rows)} {period}s are thin. {NOTES['thin']}")
    if shares.left_out:
        notes.append(f"Posts like the {shares.left_out:,} sampled ones that got no sentiment are left out.")
    if hidden := sum(row.posts for row in every) - sum(row.posts for row in rows):
        notes.append(
            f"Only the table has the {hidden:,} posts with no time or in {period}s of under {FEW_POSTS} posts."
        )
    return Lines(
        name="shares" if period == "month" else f"shares-by-{period}",
        title=f"Sentiment by {period}, {'corrected' if corrected else 'uncorrected'}",
        x=[row.group for row in rows],
        x_label=f"{period.capitalize()} (UTC)",
        y_label="Share of posts",
        y_format=PERCENT,
        y_range=(0, max(value for row in rows for value in (row.high or row.share).values())),
        series=[_series(rows, name) for name in shares.overall.share],
        caption=" ".join(notes),
    )


def _overall(overall: Share) -> Chart:
    low, high = (list(part.values()) if part else None for part in (overall.low, overall.high))
    return Bars(
        name="shares",
        title=f"Sentiment overall, {'corrected' if low else 'uncorrected'}",
        x=list(overall.share),
        x_label="Class",
        y_label="Share of posts",
        y_format=PERCENT,
        series=[Series("share", list(overall.share.values()), low=low, high=high)],
        caption="Whiskers are 95% intervals." if low else "",
    )
