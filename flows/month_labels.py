"""One month's labels, kept among the work files, and how the months are gathered into a run."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sentimill.flows import folder, tasks
from sentimill.flows.fitting import Origins
from sentimill.flows.job import Job
from sentimill.flows.training import Training
from sentimill.flows.windows import Stream
from sentimill.flows.writing import Source, write_labels
from sentimill.pipeline import labels, store
from sentimill.pipeline.labels import Tally
from sentimill.pipeline.learn.lessons import Guesses
from sentimill.pipeline.learn.rounds import Joined
from sentimill.pipeline.model import load_model, read_card
from sentimill.pipeline.seeds.given import Given
from sentimill.pipeline.seeds.roles import Roles
from sentimill.pipeline.shard import Part
from sentimill.pipeline.stream.models import guesses_for, merged


class Written(msgspec.Struct, frozen=True):
    """It is written last, and so says that the labels are whole."""

    classes: tuple[int, ...]
    files: list[str]
    tally: list[tuple[tuple[int, str, str], int]]
    guessed: bool


@dataclass(frozen=True)
class Standing:
    """The origins of a month that no model learnt from: its seeds and given labels stand, and no post joined."""

    training: Training

    def of(self, whole: Part, piece: Part) -> tuple[Roles, None]:
        return self.training.roles(whole).slice(*(piece.starts[end] - whole.starts[0] for end in (0, -1))), None


def labelled(url: str) -> bool:
    return store.exists(f"{url}/written.json")


def label_month(
    job: Job, stream: Stream, month: int, model: str, origins: Origins | Standing, fitted: Guesses | None, url: str
) -> None:
    """`fitted` are the cross-fitted guesses at the given labels that the model learnt from."""
    card, own = read_card(model), stream.corpus.within(month, month).parts
    source: Source = origins
    if isinstance(origins, Origins):
        source = _InWindow(origins, {part.url: part for part in stream.corpus.within(*stream.window(month)).parts})
    store.remove(f"{url}/labels")  # an attempt with more threads may have left more files
    tally = write_labels(job, own, model, source, f"{url}/labels")
    given = stream.labels_within(month, month, f"{job.work}/guess-{month}") if card.head else None
    if given:
        with job.stage("guesses") as stage:
            tasks.alone(job.client, stage, "guesses", partial(_guess, model, own, given, fitted, url))
    files = folder.files_in(f"{url}/labels")
    store.write_json(f"{url}/written.json", Written(card.classes, files, sorted(tally.items()), bool(given)))


@dataclass(frozen=True)
class Gathered:
    classes: tuple[int, ...]  # all that any month's model knew
    tally: Tally
    guesses: Guesses | None


def gather(job: Job, months: Sequence[str], more: Guesses | None) -> Gathered:
    """Stage the months' labels under one schema. `more` are guesses at labels that belong to no month."""
    written = {url: msgspec.json.decode(store.read_bytes(f"{url}/written.json"), type=Written) for url in months}
    classes = max((one.classes for one in written.values()), key=len)
    copies = [
        (f"{url}/labels/{name}", f"{job.staged}/labels/{name}", one.classes != classes)
        for url, one in written.items()
        for name in one.files
    ]
    threads = tasks.threads(job.client)
    with job.stage("gather") as stage:
        tasks.each(job.client, stage, "gather", _copy, [copies[lane::threads] for lane in range(threads)])
    guesses = [Guesses.load(f"{url}/guesses") for url, one in written.items() if one.guessed] + ([more] if more else [])
    tally = Counter({key: count for one in written.values() for key, count in one.tally})
    return Gathered(classes, tally, merged(guesses, classes) if guesses else None)


@dataclass(frozen=True)
class _InWindow:
    """Origins know the parts of a window, of which the month is the end."""

    origins: Origins
    wholes: Mapping[str, Part]

    def of(self, whole: Part, piece: Part) -> tuple[Roles, Joined | None]:
        return self.origins.of(self.wholes[whole.url], piece)


def _guess(model: str, parts: Sequence[Part], given: Given, fitted: Guesses | None, url: str) -> None:
    guesses_for(load_model(model), parts, given, fitted).save(f"{url}/guesses")


def _copy(copies: Sequence[tuple[str, str, bool]]) -> None:
    for source, target, lacks_neutral in copies:
        data = store.read_bytes(source)
        if lacks_neutral:
            table = pq.ParquetFile(pa.BufferReader(data)).read()
            place = table.schema.get_field_index("p_positive")
            labels.write_table(target, table.add_column(place, "p_neutral", pc.multiply(table["p_positive"], 0)))
        else:
            store.write_bytes(target, data)
