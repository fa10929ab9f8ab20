"""How far to trust a run, in plain words."""

from typing import Literal

from sentimill.pipeline.report.record import Report, Round, Score, Verdict
from sentimill.pipeline.report.scores import margin
from sentimill.pipeline.shares import ENOUGH

# How far a balanced accuracy must get from guessing toward perfection.
_USEFUL, _GOOD = 0.2, 0.5
_VAGUE = 0.1  # A margin that leaves a score saying little.
_ONE_SIDED = 0.95


def verdict(report: Report) -> Verdict:
    if report.shares is None:
        return Verdict("poor", "No post got a prediction", ["See below why the posts were skipped."])
    given = report.given.score if report.given else None
    score = given or seed_score(report)
    overall = report.shares.overall
    corrected = overall.basis != "uncorrected"
    one_sided = max(overall.predicted.values()) >= _ONE_SIDED
    skipped = sum(report.records.skipped.values()) / max(report.records.written, 1)

    reasons = [_on_labels(report, score, checked=given is not None), _on_shares(report)]
    if one_sided:
        name = max(overall.predicted, key=overall.predicted.__getitem__)
        reasons.append(f"{overall.predicted[name]:.0%} of all predictions are {name}: the model may have collapsed.")
    if "neutral" not in overall.share:
        reasons.append("There are two classes, so neutral posts were forced to a side.")
    if skipped > 0.2:
        reasons.append(f"{skipped:.0%} of the posts were skipped, and are in no share.")

    level: Literal["good", "fair", "poor"] = "fair"
    if (score and _is_poor(score)) or (one_sided and given is None):
        level, labels = ("fair" if corrected else "poor"), "Do not rely on these labels"
    elif given is None:
        labels = "Labels are not checked against people"
    elif margin(given.confusion) > _VAGUE:
        labels = "Too few given labels to tell how good the rest are"
    elif _skill(given, -margin(given.confusion)) < _GOOD:  # Praise must hold for the whole interval.
        labels = "Single labels are often wrong"
    else:
        level, labels = ("good" if corrected else "fair"), "Labels mostly agree with the given ones"
    return Verdict(level, f"{labels}; shares are {'corrected' if corrected else 'uncorrected'}", reasons)


def chosen_round(report: Report) -> Round | None:
    learning = report.learning
    return next((row for row in learning.rounds if (row.method, row.round) == (learning.method, learning.round)), None)


def seed_score(report: Report) -> Score | None:
    """None if the lexicon gave seeds: the model knows the lexicon, so agreeing with those proves nothing."""
    if report.stream and report.stream.on_seeds:
        return report.stream.on_seeds
    final = chosen_round(report)
    return final.score if final and not report.learning.lexicon_seeds else None


def seed_test(report: Report) -> str:
    """What `seed_score` is measured against."""
    return "each next month's seeds" if report.stream and report.stream.on_seeds else report.learning.against


def _guessing(score: Score) -> float:
    return 1 / max(sum(any(row) for row in score.confusion), 2)


def _skill(score: Score, shift: float) -> float:
    return (score.balanced_accuracy + shift - _guessing(score)) / (1 - _guessing(score))


def _is_poor(score: Score) -> bool:
    """A vague score condemns a model only if the top of its interval does."""
    reach = margin(score.confusion)
    return _skill(score, reach if reach > _VAGUE else 0) < _USEFUL


def _on_labels(report: Report, score: Score | None, *, checked: bool) -> str:
    if score is None and report.learning.lexicon_seeds:
        return (
            "Markers were too few, so a sentiment lexicon gave the seeds, and nothing independent measures the model."
        )
    if score is None:
        return "No labels were held out, so nothing measures this model."
    figure = f"Balanced accuracy is {score.balanced_accuracy:.1%} ± {100 * margin(score.confusion):.1f}"
    against = f"{sum(map(sum, score.confusion)):,} given labels" if checked else seed_test(report)
    caveat = (
        "Each was predicted by a model that had not seen it."
        if checked
        else "Agreement with people may be quite different."
    )
    if not checked and margin(score.confusion) > _VAGUE:
        caveat = "So few seeds say little."
    if not checked and "neutral" in report.classes:
        caveat += " No seed is neutral, so nothing measures that class."
    return f"{figure} against {against}, where guessing gets {_guessing(score):.0%}. {caveat}"


def _on_shares(report: Report) -> str:
    assert report.shares is not None
    overall, months = report.shares.overall, report.shares.months
    if overall.low is None or overall.high is None:
        cause = report.shares.problem or "correction needs a labelled random sample"
        return f"Shares count predictions, errors and all, so they have no intervals: {cause}."
    reach = max(overall.high[name] - overall.low[name] for name in overall.share) / 2
    text = f"A random sample of {overall.sampled:,} corrects the shares, to ± {100 * reach:.1f} points overall."
    if report.shares.set_aside:
        text += f" One draw corrects nothing: {report.shares.set_aside}."
    if undrawn := report.shares.undrawn:
        text += f" Some months came after its draw: to cover them, add a sample drawn with --since {undrawn[0]}."
    if len(months) > 1 and (thin := sum(month.basis == "thin" for month in months)):
        text += f" {thin} of {len(months)} months are too thin (under {ENOUGH} sampled posts) and borrow from the rest."
    return text
