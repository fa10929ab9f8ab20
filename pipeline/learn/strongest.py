"""The words that pull hardest toward each class."""

from collections.abc import Mapping

import numpy as np

from sentimill.pipeline.model import Model
from sentimill.pipeline.report.record import Word
from sentimill.pipeline.seeds.classes import CLASSES
from sentimill.pipeline.seeds.weak import lexicon_score
from sentimill.pipeline.store import Array

SHOWN = 20
AMONG = 3_000  # the commonest words: a rare one's weight is mostly chance


def strongest_words(model: Model, names: Mapping[int, str]) -> dict[str, list[Word]]:
    """`names` spells words by their hash."""
    vocabulary = model.vocabulary
    features = vocabulary.feature_of(np.fromiter(names, np.uint32, len(names))).tolist()
    spelled = {feature: name for feature, name in zip(features, names.values(), strict=True) if 0 <= feature < AMONG}
    common = np.array([feature for feature in sorted(spelled) if vocabulary.frequency[feature]], np.int64)
    odds = np.column_stack([np.zeros(len(common)), _word_odds(model, common)])
    strongest = {}
    for index, sentiment in enumerate(model.card.classes):
        lead = odds[:, index] - np.delete(odds, index, axis=1).max(axis=1)
        strongest[CLASSES[sentiment]] = [
            Word(spelled[common[at]], float(lead[at]), int(vocabulary.frequency[common[at]]))
            for at in np.argsort(-lead, kind="stable")[:SHOWN]
            if lead[at] > 0
        ]
    return strongest


def _word_odds(model: Model, features: Array) -> Array:
    """[word, class - 1]: what each word adds to a post's final log-odds."""
    odds, head = model.weights.features[0][features, 0], model.card.head
    if head is None:
        return odds
    valence = model.vocabulary.valence[features]
    sums = np.column_stack([valence, -valence]).clip(0)
    odds = np.column_stack([odds[:, 0] + lexicon_score(sums), sums]) @ np.array(head.weights)[:3]
    return odds + model.word_weights.features[0][features, 0] if model.word_weights else odds
