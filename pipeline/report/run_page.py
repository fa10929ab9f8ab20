"""A run's page: the answer first, then the evidence."""

import calendar
from collections.abc import Sequence

from sentimill.pipeline.report.corpus_blocks import cleaning_blocks, record_blocks, seed_blocks
from sentimill.pipeline.report.methods import method_blocks
from sentimill.pipeline.report.model_blocks import given_blocks, learning_blocks, word_blocks
from sentimill.pipeline.report.page import Block, Chapter, Page, Text
from sentimill.pipeline.report.record import Report
from sentimill.pipeline.report.share_blocks import share_blocks
from sentimill.pipeline.report.verdict import verdict

_GENERATED = "These posts are generated, with planted sentiment. The scores say nothing about real ones."
_NEXT = """sentimill sample RUN -n 500 --to sample.xlsx    # then fill in its label column
sentimill {flow} INPUT... --labels sample.xlsx --out RUN"""


def render(report: Report, more: Sequence[Chapter] = ()) -> str:
    """`more` are a flow's own chapters, which follow the answer."""
    chapters = [
        Chapter("", _answer(report)),
        *more,
        Chapter("Given labels", given_blocks(report)),
        Chapter("Learning", learning_blocks(report)),
        Chapter("Words", word_blocks(report)),
        Chapter("Seeds", seed_blocks(report)),
        Chapter("Records", record_blocks(report)),
        Chapter("Cleaning", cleaning_blocks(report)),
        Chapter("Methods", method_blocks(report)),
    ]
    return Page(report.title, _subtitle(report), chapters).html()


def _subtitle(report: Report) -> str:
    dated = sorted(month.month for month in report.months if month.month != "unknown")
    ends = dict.fromkeys(f"{calendar.month_name[int(month[-2:])]} {month[:-3]}" for month in dated[:1] + dated[-1:])
    return ", ".join(filter(None, [f"{report.records.written:,} posts", " to ".join(ends)]))


def _answer(report: Report) -> list[Block]:
    blocks: list[Block] = [Text(_GENERATED, "note")] if report.generated else []
    blocks.append(report.verdict or verdict(report))
    if report.shares:
        blocks += share_blocks(report.shares)
        if report.shares.overall.basis == "uncorrected":
            commands = _NEXT.format(flow="stream" if report.stream else "annotate")
            blocks += [Text("To check the labels and correct the shares:"), Text(commands, "command")]
    return blocks + [Text(warning, "warning") for warning in report.warnings]
