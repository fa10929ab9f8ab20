"""The batch study's page: the verdicts first, then the paper's figures and tables in its order."""

from collections.abc import Sequence

from sentimill.pipeline.report.page import Block, Chapter, Facts, Page, Text
from sentimill.pipeline.report.scores import majority, margin, score
from sentimill.pipeline.report.tables import COUNT, PERCENT, TEXT, Cell, Table
from sentimill.pipeline.seeds.classes import CLASSES, NEGATIVE, POSITIVE
from sentimill.pipeline.studies import batch_figures as figures
from sentimill.pipeline.studies import batch_tables as tables
from sentimill.pipeline.studies.batch import Batch, Recipe
from sentimill.pipeline.studies.batch_claims import batch_claims
from sentimill.pipeline.studies.claims import claims_table, collapse
from sentimill.pipeline.studies.published import PAPER
from sentimill.pipeline.studies.trace import CO, SELF, SPECIAL, WHOLE, Learner, positive_share

_RULE = (
    "± is the 95% interval over the folds, for the mean over the thresholds below 1. A claim holds if the interval of "
    "each of its parts lies on the claimed side. Folds share most of their training posts, so the intervals describe "
    "this corpus and no other. Claims 5 and 8 to 10 belong to the stream study."
)


def batch_page(batch: Batch, warnings: Sequence[str]) -> Page:
    retweets: Sequence[Block] = (
        [Text(f"Tables 6 and 7 are left out. {batch.with_retweets}", "note")]
        if isinstance(batch.with_retweets, str)
        else tables.retweets(batch)
    )
    paired = {CO, SPECIAL} & set(batch.plan.learners)
    pairs: list[Block] = [*figures.members(batch), tables.members(batch)] if paired else []
    chapters = [
        Chapter("", [*_answer(batch), *(Text(warning, "warning") for warning in warnings)]),
        Chapter("Recipes", _recipes(batch)),
        Chapter("Corpus", [*figures.cleaning(batch), tables.agreement(batch), figures.months(batch)]),
        Chapter("Self-learning", _learner(batch, SELF)),
        Chapter("Co-training", [*pairs, *_learner(batch, CO)]),
        Chapter("Comparison", [tables.methods(batch), figures.random_joins(batch), figures.fewer_seeds(batch)]),
        Chapter("Retweets", retweets),
    ]
    return Page("Batch study", f"After {PAPER}", chapters)


def _answer(batch: Batch) -> list[Block]:
    traces = len(batch.traces) + (0 if isinstance(batch.with_retweets, str) else len(batch.with_retweets))
    facts = [
        (f"{count:,}", f"{name} {batch.against}") for name, count in zip(CLASSES, batch.labels, strict=True) if count
    ]
    facts.append((f"{sum(pool for _, pool in batch.months.values()):,}", "posts in the pool"))
    facts.append((f"{traces * batch.plan.folds:,}", f"models, in {batch.plan.folds} folds"))
    baseline = (
        f"Accuracy here is agreement with held-out {batch.against}, where always answering the commonest class scores "
        f"{batch.labels.max() / batch.labels.sum():.1%}. The paper's corpus was another, so compare shapes, not values."
    )
    collapsed = collapse(batch.by_threshold(batch.plan.learners[0])[batch.usual].confusion[:, -1, WHOLE])
    return [Facts(facts), *collapsed, claims_table(batch_claims(batch), _RULE), Text(baseline)]


def _learner(batch: Batch, learner: Learner) -> list[Block]:
    if learner not in batch.plan.learners:
        return [Text(f"The plan leaves out {learner}.", "note")]
    return [*figures.rounds(batch, learner), tables.annotations(batch, learner)]


def _recipes(batch: Batch) -> list[Block]:
    recipes = []
    for learner in batch.plan.learners:
        trace = batch.by_threshold(learner)[batch.usual]
        confusion, name = (
            trace.confusion[:, -1, WHOLE].sum(axis=0),
            f"{learner}, δ = {batch.plan.deltas[batch.usual]:g}",
        )
        recipes.append(Recipe("studied", name, batch.labels, confusion, trace.predicted.sum(axis=0)))
    recipes += [] if isinstance(batch.beside, str) else [batch.beside]
    columns = {"Recipe": TEXT, "Learner": TEXT, "Negative labels": COUNT, "Positive labels": COUNT}
    columns |= dict.fromkeys(("Commonest class", "Accuracy", "Balanced accuracy", "±", "Positive share"), PERCENT)
    caption = (
        f"Final models, each on its own held-out {batch.against}: recipes that clean and seed differently are not "
        "tested on the same posts. The positive share is of the pool posts that reached the threshold."
    )
    table = Table("recipes", "The studied recipe beside ours", columns, list(map(_row, recipes)), caption=caption)
    return [table, Text(batch.beside, "note")] if isinstance(batch.beside, str) else [table]


def _row(recipe: Recipe) -> list[Cell]:
    own, matrix = score(recipe.confusion), recipe.confusion
    scores = [majority(matrix).accuracy, own.accuracy, own.balanced_accuracy, margin(matrix)]
    return [
        recipe.name,
        recipe.learner,
        *recipe.labels[[NEGATIVE, POSITIVE]].tolist(),
        *(figure if matrix.any() else None for figure in scores),
        float(positive_share(recipe.predicted)),
    ]
