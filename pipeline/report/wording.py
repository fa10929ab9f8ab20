"""Sentences that the terminal and the page share."""

import calendar
from collections.abc import Sequence

from sentimill.pipeline.report.record import Month, Records, Share

_SKIPPED = {
    "no_text": "without text",
    "language": "in another language",
    "retweet": "retweets",
    "short": "too short",
    "no_known_words": "with no known word",
    "no_model": "before the first model",
}


def describe_records(records: Records) -> str:
    """Predictions come first: most posts have no `label`, and that count alone would read as a failure."""
    predicted = records.written - sum(records.skipped.values())
    text = f"{predicted:,} of {records.written:,} posts have a `prediction`"
    if records.abstained:
        text += f". A `label` (given, seeded or confident) is on {predicted - records.abstained:,} of them"
    aside = {"notices": records.notices, "unreadable": records.unreadable}
    others = ", ".join(f"{count:,} {what}" for what, count in aside.items() if count)
    lines = [f"{text}.", f"Skipped: {describe_skipped(records)}." * any(records.skipped.values())]
    return "\n".join(filter(None, [*lines, others and f"Other records: {others}."]))


def describe_skipped(records: Records) -> str:
    return ", ".join(f"{count:,} {_SKIPPED.get(why, why)}" for why, count in records.skipped.items() if count)


def describe_period(months: Sequence[Month]) -> str:
    dated = sorted(month.month for month in months if month.month != "unknown")
    ends = (f"{calendar.month_name[int(month[-2:])]} {month[:-3]}" for month in dated[:1] + dated[-1:])
    return " to ".join(dict.fromkeys(ends))


def describe_shares(overall: Share) -> str:
    return f"Shares: {', '.join(f'{name} {with_interval(overall, name)}' for name in overall.share)}."


def with_interval(share: Share, name: str) -> str:
    if share.low is None or share.high is None:
        return f"{share.share[name]:.1%}"
    return f"{share.share[name]:.1%} ({100 * share.low[name]:.1f}–{100 * share.high[name]:.1f})"
