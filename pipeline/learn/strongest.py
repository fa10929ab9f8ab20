"""The words that pull hardest toward each class."""

from collections.abc import Mapping

import numpy as np

from sentimill.pipeline.model import Model
from sentimill.pipeline.report.record import Word
from sentimill.pipeline.seeds.classes import CLASSES

SHOWN = 20
AMONG = 3_000  # the commonest words: a rare one's weight is mostly chance


def strongest_words(model: Model, names: Mapping[int, str]) -> dict[str, list[Word]]:
    """`names` spells words by their hash."""
    vocabulary = model.vocabulary
    features = vocabulary.feature_of(np.fromiter(names, np.uint32, len(names))).tolist()
    spelled = {feature: name for feature, name in zip(features, names.values(), strict=True) if 0 <= feature < AMONG}
    common = np.array([feature for feature in sorted(spelled) if vocabulary.frequency[feature]], np.int64)
    odds = np.column_stack([np.zeros(len(common)), model.weights.features[0][common, 0]])
    strongest = {}
    for index, sentiment in enumerate(model.card.learnt_classes):
        lead = odds[:, index] - np.delete(odds, index, axis=1).max(axis=1)
        strongest[CLASSES[sentiment]] = [
            Word(spelled[common[at]], float(lead[at]), int(vocabulary.frequency[common[at]]))
            for at in np.argsort(-lead, kind="stable")[:SHOWN]
            if lead[at] > 0
        ]
    return strongest
