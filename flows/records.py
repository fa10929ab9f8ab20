"""Account for every record that a flow read."""

import logging
from collections import Counter

from sentimill.flows import folder
from sentimill.flows.corpus import Corpus
from sentimill.flows.job import Job
from sentimill.pipeline import store
from sentimill.pipeline.labels import Tally
from sentimill.pipeline.report import record
from sentimill.pipeline.report.tables import COUNT, TEXT, Table

log = logging.getLogger("sentimill")


def count_records(job: Job, corpus: Corpus, tally: Tally) -> record.Records:
    """Where every record went. It warns if most posts were skipped, and lists unreadable records in the folder."""
    totals: dict[str, Counter[str]] = {what: Counter() for what in ("rows", "skipped", "labelled", "abstained")}
    for (_, what, which), count in sorted(tally.items()):
        totals.get(what, Counter())[which] += count
    written, skipped = totals["rows"].total(), totals["skipped"]
    if 2 * skipped.total() > written:
        reasons = ", ".join(f"{count:,} as {reason}" for reason, count in skipped.most_common())
        remedy = " To keep every language: --set 'posts.languages=[]'." if skipped["language"] else ""
        log.warning("Most posts were skipped and have no prediction: %s, of %s.%s", reasons, f"{written:,}", remedy)
    if damage := [(found.file, found.line, found.reason) for found in corpus.tally.damage]:
        listing = Table("", "", {"file": TEXT, "line": COUNT, "reason": TEXT}, damage)
        store.write_bytes(f"{job.staged}/{folder.UNREADABLE}", listing.csv())
    return record.Records(
        read=corpus.tally.records,
        written=written,
        notices=corpus.tally.notices,
        unreadable=corpus.tally.unreadable,
        repeats=totals["rows"]["repeat"],
        skipped=dict(skipped),
        labelled=dict(totals["labelled"]),
        abstained=totals["abstained"].total(),
    )
