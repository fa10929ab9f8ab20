"""What `stream` can be told beyond what `annotate` can."""

from typing import Annotated, Literal

from msgspec import Meta

from sentimill.pipeline.section import Section

History = Literal["none", "all"] | Annotated[int, Meta(ge=1)]
Evaluation = Literal["prequential", "holdout"]


class StreamSettings(Section, frozen=True):
    history: Annotated[
        History, Meta(description="A month's model learns from that month alone, from all so far, or from the last N.")
    ] = 3
    evaluation: Annotated[
        Evaluation,
        Meta(description="`prequential`: all of a month's labels test, then train. `holdout`: each does only one."),
    ] = "prequential"
    test_share: Annotated[
        float, Meta(gt=0, lt=1, description="The share of seeds and given labels that `holdout` keeps for testing.")
    ] = 0.3

    def first_month(self, month: int, earliest: int) -> int:
        """Where a month's window starts. Months without posts count toward its length."""
        if self.history == "all":
            return earliest
        return month if self.history == "none" else max(month - self.history + 1, earliest)
