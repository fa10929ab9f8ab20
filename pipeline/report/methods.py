"""A paragraph for a paper's methods section, written from what the run did."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec

from sentimill.pipeline.report.page import Block, Text
from sentimill.pipeline.report.record import Report
from sentimill.pipeline.report.scores import margin
from sentimill.pipeline.report.tables import TEXT, Table
from sentimill.pipeline.report.verdict import seed_score, seed_test
from sentimill.pipeline.report.wording import describe_period, describe_skipped
from sentimill.pipeline.settings import LearningSettings, SeedSettings
from sentimill.pipeline.shares import ENOUGH

_VIEWS = {"bigram": "bigrams", "special": "counts of tags, capitals, links and the like"}


def method_blocks(
    text: str, inputs: Sequence[str], versions: Mapping[str, str], settings: Mapping[str, Any]
) -> list[Block]:
    facts = [*(("input", name) for name in inputs), *versions.items(), *flat(settings)]
    return [
        Text("Ready to paste: a click selects it.", "note"),
        Text(text, "quote"),
        Table("settings", "Inputs, versions and settings", {"Name": TEXT, "Value": TEXT}, facts, folded=True),
    ]


def lexicon_may_seed(report: Report) -> bool:
    return msgspec.convert(report.settings.get("seeds", {}), SeedSettings).lexicon


def paragraph(report: Report) -> str:
    return " ".join([*_posts(report), *_learning(report), *_scores(report), *_shares(report)])


def _posts(report: Report) -> Iterator[str]:
    records, skipped = report.records, sum(report.records.skipped.values())
    tool = f"sentimill {report.versions.get('sentimill', '')}".strip()
    classes = _listed(report.classes, "or")
    posts = f"{records.written - skipped:,} {'generated ' * report.generated}posts"
    period = describe_period(report.months)
    yield f"We classified {posts}{period and f' from {period}'} as {classes} with {tool}."
    if skipped:
        yield f"Another {skipped:,} were skipped ({describe_skipped(records)})."


def _learning(report: Report) -> Iterator[str]:
    learning = msgspec.convert(report.settings.get("learning", {}), LearningSettings)
    yield from _months(report, learning) if report.stream else _rounds(report, learning)
    if learning.smoothing == "corpus":
        yield "The classes' word counts were evened out, and weights started from a sentiment lexicon."
    if learning.head and not report.transfer:
        head = "A logistic regression on our labels" if report.given else "A linear model with fixed weights"
        yield f"{head} combined its log-odds with each post's lexicon score, emoticons and emoji."
    if report.method:
        yield report.method


def _months(report: Report, learning: LearningSettings) -> Iterator[str]:
    seeds = sum(sum(month.seeds.values()) for month in report.months)
    lexicon = " (or, where those were too few, by a sentiment lexicon)" * lexicon_may_seed(report)
    sources = [f"{seeds:,} posts labelled by their emoticons or emoji{lexicon}"] * bool(seeds)
    sources += [f"{sum(report.given.used.values()):,} labels of our own"] if report.given else []
    method = "the better of self-learning and co-training" if learning.method == "best" else learning.method
    yield (
        f"Models based on Multinomial Naive Bayes were trained on {' and '.join(sources)}, then on unlabelled posts by "
        f"{method}, with a confidence threshold of {learning.threshold:g} (after Iosifidis and Ntoutsi, 2017)."
    )


def _rounds(report: Report, learning: LearningSettings) -> Iterator[str]:
    agreement = msgspec.convert(report.settings.get("seeds", {}), SeedSettings).agreement
    final, sources = report.learning, []
    if seeds := sum(sum(month.seeds.values()) for month in report.months) - final.lexicon_seeds:
        sources.append(
            f"{seeds:,} posts labelled by their emoticons or emoji{' with SentiWordNet agreeing' * agreement}"
        )
    if final.lexicon_seeds:
        sources.append(f"{final.lexicon_seeds:,} posts labelled by a sentiment lexicon")
    if report.given:
        sources.append(f"{sum(report.given.used.values()):,} labels of our own")
    yield f"The model, based on Multinomial Naive Bayes, was trained on {_listed(sources, 'and') or 'no posts'}."
    if final.round:
        views = f" on unigrams and {_VIEWS[learning.second_view]}" * (final.method == "co-training")
        rounds = "one round" if final.round == 1 else f"{final.round} rounds"
        yield (
            f"It then learnt from unlabelled posts in {rounds} of {final.method}{views}, with a confidence threshold "
            f"of {learning.threshold:g} (after Iosifidis and Ntoutsi, 2017)."
        )
    if len(final.rounds) > 1 and learning.keep == "best" and any(row.choice is not None for row in final.rounds):
        yield (
            f"That round was chosen on {final.against}."
            if final.round
            else f"Learning from unlabelled posts did no better on {final.against}, and was not used."
        )


def _scores(report: Report) -> Iterator[str]:
    if report.given and (score := report.given.score):
        yield (
            f"Cross-validated on {sum(map(sum, score.confusion)):,} of our labels, balanced accuracy was "
            f"{score.balanced_accuracy:.1%} and macro-F1 {score.macro_f1:.1%}."
        )
    elif score := seed_score(report):
        figure = f"{score.balanced_accuracy:.1%} ± {100 * margin(score.confusion):.1f}"
        yield f"Balanced accuracy against {seed_test(report)} was {figure}."
    if report.given is None:
        yield "The labels were not validated against human judgement."


def _shares(report: Report) -> Iterator[str]:
    if report.shares is None:
        return
    overall = report.shares.overall
    if overall.basis == "uncorrected":
        yield "Class shares are shares of predictions, uncorrected for classification error."
    else:
        strata = ", post-stratified by cross-fitted predicted class (a form of prediction-powered inference),"
        yield (
            f"Class shares were estimated from a random sample of {overall.sampled:,} labelled posts"
            f"{strata * report.shares.stratified} and have 95% Wilson intervals."
        )
        if report.shares.parts > 1:
            yield (
                "Months that were sampled at different rates were estimated apart and weighted by their posts, and "
                "their intervals were combined by the method of variance estimates recovery."
            )
        if len(report.shares.months) > 1:
            yield "Monthly estimates were shrunk toward an area-level (Fay-Herriot) model."
            if any(month.basis == "thin" for month in report.shares.months):
                yield f"For months with under {ENOUGH} sampled posts, that model also gave the interval."
    if "neutral" not in overall.share:
        yield "Neutral posts were forced to a side."


def _listed(items: Sequence[str], last: str) -> str:
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def flat(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Each setting's dotted name and value."""
    for name, value in settings.items():
        if isinstance(value, Mapping) and value:
            yield from flat(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value if isinstance(value, str) else msgspec.json.encode(value).decode()
