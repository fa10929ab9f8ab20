"""Train a doc2vec encoder on a corpus with no labels."""

import os
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from sentimill.flows.job import Inputs, Location
from sentimill.flows.reading import list_inputs, plan_splits, total_tally
from sentimill.flows.settings import Config, Settings, load_settings
from sentimill.pipeline import store
from sentimill.pipeline.errors import InputError
from sentimill.pipeline.read.posts import Wanted
from sentimill.pipeline.read.settings import ReadSettings
from sentimill.pipeline.read.splits import read_split
from sentimill.pipeline.transfer.encoder import FILES, Encoder, without_noise
from sentimill.pipeline.transfer.extra import require_extra

WIKIPEDIA_DUMP = re.compile(r"\.xml(-p\d+p\d+)?\.bz2$")


def doc2vec(
    inputs: Inputs,
    out: Location,
    *,
    threads: int = 1,
    config: Config | None = None,
    settings: Mapping[str, Any] | None = None,
) -> str:
    """Save an encoder in `out`, for `transfer(..., encoder=out)`. `inputs` are posts or Wikipedia dumps.

    It runs in this process, since gensim's threads share one set of weights. With one thread it is repeatable.
    """
    require_extra()
    chosen, folder = load_settings(config, settings), store.absolute(out)
    fs, path = store.locate(folder)
    if fs.isfile(path) or {name for name in store.names(folder) if not name.startswith(".")} - set(FILES):
        raise InputError(f"--out {out} holds something that is not an encoder. Give a new or empty folder.")
    train(inputs, chosen, threads).save(folder)
    return folder


def train(inputs: Inputs, settings: Settings, threads: int = 1) -> Encoder:
    from sentimill.pipeline.transfer.doc2vec import train_doc2vec

    files, wanted, seed = list_inputs(inputs), settings.transfer.doc2vec, settings.learning.random_seed
    dumps = [file.url for file in files if WIKIPEDIA_DUMP.search(file.url)]
    posts = [file for file in files if file.url not in dumps] if files else inputs
    with tempfile.TemporaryDirectory() as scratch:
        sources = [*map(_articles, dumps)]
        if len(dumps) < len(files) or not files:
            sources.append(_posts(posts, settings.read, scratch))
        with open(lines := f"{scratch}/lines", "w", encoding="utf-8") as file:
            count = sum(bool(file.write(" ".join(words) + "\n")) for source in sources for words in source if words)
        taken = _shuffle(lines, shuffled := f"{scratch}/shuffled", wanted.texts, seed)
        print(f"Training doc2vec on {taken:,} of {count:,} texts, {wanted.epochs} passes.", file=sys.stderr)
        return train_doc2vec(shuffled, f"doc2vec on {taken:,} texts", wanted, threads, seed)


def _posts(inputs: Inputs, settings: ReadSettings, scratch: str) -> Iterator[list[str]]:
    from sentimill.pipeline.transfer.doc2vec import words_of

    tallies = []
    for split in plan_splits(inputs, settings, Wanted(times=False), scratch, None).splits:
        posts = read_split(split)
        tallies.append(posts.tally)
        yield from map(words_of, without_noise(posts.table["text"]).to_pylist())
    total_tally(tallies, settings)


def _articles(dump: str) -> Iterable[list[str]]:
    from xml.etree.ElementTree import ParseError

    from gensim.corpora.wikicorpus import WikiCorpus

    if not os.path.isfile(dump):
        raise InputError(f"gensim reads a Wikipedia dump only from a local disk. Download {dump} first.")
    try:
        # An empty dictionary spares a pass over the dump to build one.
        yield from WikiCorpus(dump, dictionary={}, token_min_len=1).get_texts()
    except (OSError, EOFError, ValueError, ParseError, StopIteration, RuntimeError) as error:
        raise InputError(f"{dump} is not a whole Wikipedia dump ({error}). Download it again.") from error


def _shuffle(source: str, target: str, most: int | None, seed: int) -> int:
    """In file order the last corpus would overwrite what the first taught. Only the lines' offsets are held."""
    with open(source, "rb") as lines, open(target, "wb") as out:
        lengths = np.fromiter(map(len, lines), np.int64)
        starts = np.random.default_rng(seed).permutation(np.cumsum(lengths) - lengths)[:most]
        for start in starts:
            lines.seek(start)
            out.write(lines.readline())
    return len(starts)
