"""A run's page: the answer first, then the evidence."""

from collections.abc import Sequence

from sentimill.pipeline.report.corpus_blocks import cleaning_blocks, record_blocks, seed_blocks
from sentimill.pipeline.report.methods import method_blocks, paragraph
from sentimill.pipeline.report.model_blocks import given_blocks, learning_blocks, word_blocks
from sentimill.pipeline.report.page import Block, Chapter, Page, Text
from sentimill.pipeline.report.record import Report
from sentimill.pipeline.report.share_blocks import share_blocks
from sentimill.pipeline.report.verdict import verdict
from sentimill.pipeline.report.wording import describe_period

_GENERATED = "These posts are generated, with planted sentiment. The scores say nothing about real ones."
_NEXT = """sentimill sample RUN -n 500 --to sample.xlsx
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
        Chapter("Methods", method_blocks(paragraph(report), report.inputs, report.versions, report.settings)),
    ]
    return Page(report.title, _subtitle(report), chapters).html()


def _subtitle(report: Report) -> str:
    return ", ".join(filter(None, [f"{report.records.written:,} posts", describe_period(report.months)]))


def _answer(report: Report) -> list[Block]:
    blocks: list[Block] = [Text(_GENERATED, "note")] if report.generated else []
    blocks.append(report.verdict or verdict(report))
    if report.shares:
        blocks += share_blocks(report.shares)
        if report.shares.overall.basis == "uncorrected":
            flow = "stream" if report.stream else "transfer" if report.transfer else "annotate"
            blocks.append(Text("To check the labels and correct the shares, draw a sample and have people label it:"))
            blocks.append(Text(_NEXT.format(flow=flow), "command"))
        if report.records.abstained:
            blocks.append(Text(_columns(report), "note"))
    return blocks + [Text(warning, "warning") for warning in report.warnings]


def _columns(report: Report) -> str:
    records = report.records
    predicted = records.written - sum(records.skipped.values())
    return (
        f"Scores and shares are of the column “prediction”, which {predicted:,} posts have. The column “label” has "
        f"only given, seeded and confident ones ({1 - records.abstained / predicted:.0%}): train on it, but do not "
        "count it."
    )
