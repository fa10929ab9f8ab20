"""Pre-training and fine-tuning: how many steps, how large, and what γA and γI come to for a number of labels."""

from dataclasses import dataclass, field
from itertools import product
from math import sqrt
from typing import Self

import numpy as np
from msgspec import Struct

from sentimill.pipeline import store
from sentimill.pipeline.store import Array
from sentimill.pipeline.transfer.neighbours import Neighbours
from sentimill.pipeline.transfer.network import Network, new_network
from sentimill.pipeline.transfer.settings import TransferSettings
from sentimill.pipeline.transfer.training import BATCH, Schedule, train

RATE = 0.03
EPOCHS, FEWEST_STEPS, MOST_STEPS = 10, 200, 4000
# An outside corpus's labels are noisy and about other things, so only its broad lines are learnt.
PRETRAINING, PRETRAINING_GAMMA_A = Schedule(1500, RATE), 0.01


class Candidate(Struct, frozen=True):
    """The weights are relative, so that one list of candidates serves 10 labels and 10,000."""

    hidden: int
    gamma_a: float
    gamma_i: float

    def gammas(self, labels: int, neighbours: int) -> tuple[float, float]:
        """γA and γI as they stand in the loss, whose last term is a sum over labels and neighbours."""
        return self.gamma_a / sqrt(labels), self.gamma_i / (labels * neighbours) if neighbours else 0.0


def candidates(settings: TransferSettings) -> list[Candidate]:
    """The first is the one to use untuned."""
    return list(
        dict.fromkeys(Candidate(*values) for values in product(settings.hidden, settings.gamma_a, settings.gamma_i))
    )


@dataclass(frozen=True)
class Problem:
    """All labelled posts. A fit takes some of their rows."""

    features: Array
    targets: Array  # the class's column
    classes: int
    neighbours: Neighbours
    starts: dict[int, Network] = field(default_factory=dict)  # pre-trained, by hidden size
    shortcut: tuple[Array, Array] | None = None  # weights and a bias that add the fast model's log-odds

    def start(self, hidden: int, seed: int) -> Network:
        start = self.starts[hidden] if self.starts else new_network(self.features.shape[1], hidden, self.classes, seed)
        if self.shortcut is None:
            return start
        return start._replace(shortcut=self.shortcut[0], output_bias=start.output_bias + self.shortcut[1])

    def fit(self, rows: Array, candidate: Candidate, seed: int) -> Network:
        start = self.start(candidate.hidden, seed)
        if not len(rows):  # a handful of labels can all fall in one fold
            return start
        gamma_a, gamma_i = candidate.gammas(len(rows), self.neighbours.rows.shape[1])
        wanted = EPOCHS * len(rows) / BATCH
        steps = int(np.clip(wanted, FEWEST_STEPS, MOST_STEPS))
        # After a head start a few labels take small steps, so that they correct what is known and do not replace it.
        rate = RATE * min(1, wanted / steps) if self.starts or self.shortcut else RATE
        neighbours = self.neighbours.of(rows) if gamma_i else None
        schedule = Schedule(steps, rate)
        return train(start, self.features[rows], self.targets[rows], neighbours, gamma_a, gamma_i, schedule, seed)

    def save(self, url: str) -> None:
        arrays = {"features": self.features, "targets": self.targets, "classes": np.array(self.classes)}
        arrays |= vars(self.neighbours) | {"sizes": np.array(list(self.starts), np.int64)}
        for size, start in self.starts.items():
            arrays |= {f"{name} {size}": array for name, array in start._asdict().items()}
        if self.shortcut:
            arrays |= {"shortcut": self.shortcut[0], "bias": self.shortcut[1]}
        store.write_arrays(url, arrays)

    @classmethod
    def load(cls, url: str) -> Self:
        arrays = store.read_arrays(url)
        sizes = arrays["sizes"].tolist()
        starts = {size: Network(*(arrays[f"{name} {size}"] for name in Network._fields)) for size in sizes}
        neighbours = Neighbours(arrays["pool"], arrays["rows"])
        shortcut = (arrays["shortcut"], arrays["bias"]) if "shortcut" in arrays else None
        return cls(arrays["features"], arrays["targets"], arrays["classes"].item(), neighbours, starts, shortcut)


def pretrain(features: Array, targets: Array, classes: int, hidden: int, seed: int) -> Network:
    start = new_network(features.shape[1], hidden, classes, seed)
    return train(start, features, targets, None, PRETRAINING_GAMMA_A, 0, PRETRAINING, seed)
