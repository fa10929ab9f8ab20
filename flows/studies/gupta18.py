"""The experiments of Gupta et al. 2018. The study's input is the large labelled source, such as Sentiment140."""

from typing import Annotated

from msgspec import Meta

from sentimill.flows.studies.study import Study
from sentimill.pipeline.report.page import Page
from sentimill.pipeline.section import Section
from sentimill.pipeline.transfer.extra import require_extra


class Plan(Section, frozen=True):
    sentences: Annotated[str | None, Meta(description="A labelled corpus of short texts, such as UCI's.")] = None
    reviews: Annotated[str | None, Meta(description="A labelled corpus of long texts, such as movie reviews.")] = None
    outside: Annotated[tuple[str, ...], Meta(description="What doc2vec trains on; by default, the source.")] = ()
    doc2vec: Annotated[str | None, Meta(description="A trained doc2vec folder, in place of `outside`.")] = None
    posts: Annotated[int, Meta(ge=60, description="At most this many texts of each corpus.")] = 20_000
    labels: Annotated[
        tuple[Annotated[int, Meta(ge=2, multiple_of=2)], ...],
        Meta(min_length=1, description="The numbers of labels on the curves, half of each class."),
    ] = (16, 64, 256, 1024)
    draws: Annotated[int, Meta(ge=1, le=100, description="Draws of the labels for each point.")] = 5


def run(study: Study, plan: Plan) -> Page:
    require_extra()
    from sentimill.flows.dense.replication import replicate

    return replicate(study, plan)
