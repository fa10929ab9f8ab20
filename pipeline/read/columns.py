"""Which of an input's columns are the text, the id, the time and the label."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import cast

from sentimill.pipeline.errors import InputError
from sentimill.pipeline.read.posts import Wanted
from sentimill.pipeline.read.settings import ReadSettings
from sentimill.pipeline.read.sources import ANY_TABLE, SOURCES, SYNONYMS, Names, Source
from sentimill.pipeline.read.tally import listed
from sentimill.pipeline.read.times import has_open_order, looks_like_date

Field = tuple[str, ...]  # one column, or several to be joined
Sample = Callable[[str], Sequence[str]]  # a column's first values, without the empty ones
SAMPLE_ROWS = 200  # by which a table's header and columns are told


class NoPostsError(InputError):
    """A file plainly holds no posts, so a folder or archive can be read without it."""


@dataclass(frozen=True)
class Request:
    settings: ReadSettings
    wanted: Wanted


@dataclass(frozen=True)
class Columns:
    source: Source
    names: Names  # all that the input was seen to have
    roles: dict[str, tuple[Field, ...]]  # for each key of SYNONYMS, the fields to try in turn
    kept: dict[str, str]  # the name that was asked for -> the input's
    open_dates: bool  # the first times are written like 03/02/2022

    @property
    def needed(self) -> list[str]:
        fields = [name for fields in self.roles.values() for field in fields for name in field]
        return list(dict.fromkeys([*fields, *self.kept.values()]))

    def first(self, role: str) -> str | None:
        return self.roles[role][0][0] if self.roles[role] else None

    def describe(self) -> Names:
        present = {
            role: ["+".join(field) for field in fields if field[0] in self.names] for role, fields in self.roles.items()
        }
        return tuple(f"{role}: {name}" for role, names in present.items() for name in names if role != "original")


@lru_cache(4096)
def plain(name: str) -> str:
    """`Created At`, `createdAt` and `created_at` are one name."""
    return re.sub(r"[\W_]+", "", name.casefold())


@lru_cache(64)
def role_names(role: str, request: Request) -> set[str]:
    """Every plain name that marks a column as having this role."""
    own = (name for source in SOURCES for name in getattr(source, role, ()))
    return {plain(name) for name in (*own, *SYNONYMS[role], _named(role, request)) if name}


def bind(file: str, names: Sequence[str], sample: Sample, request: Request, *, growing: bool = False) -> Columns:
    """Give columns their roles. If `growing`, later records may have fields that the first ones lack."""
    sample = cache(sample)
    index = {plain(name): name for name in reversed(names) if plain(name)} | {name: name for name in names}

    def find(candidates: Iterable[str]) -> list[Field]:
        fields = ((index[one],) if one in index else tuple(map(index.get, _parts(one))) for one in candidates)
        return [cast(Field, field) for field in fields if all(field)]

    def suits(role: str, field: Field) -> bool:
        """`comments` may be a count, `content` an object, and `time` a duration."""
        name = field[0]
        if role == "time":
            return not sample(name) or any(map(looks_like_date, sample(name)))
        if role != "text":
            return True
        if plain(name) != "text" and sample(name):
            return not all(map(_NUMBER.fullmatch, sample(name)))
        return not any(other.startswith(f"{name}.") for other in names) or bool(sample(name))

    def choose(role: str) -> list[Field]:
        named = _named(role, request)
        if named and (found := find([named])):
            return found
        if (named == "none" and role != "text") or (role == "label" and request.wanted.label != "auto"):
            return []
        if named and request.wanted.label != "auto":
            raise InputError(f"{file} has no column {named!r} for the {role}. Its columns are: {listed(names)}.")
        own = getattr(source, role, ())
        known = [field for field in find(own) if suits(role, field)]
        usual = [] if known else [field for field in find(SYNONYMS[role]) if suits(role, field)]
        usual = usual[: 1 + sum(len(field) > 1 for field in usual)]  # a joined time may fall back on its date
        if role == "time" and not known + usual:
            usual = _sole_time(names, sample)
        if not growing:
            return known + usual
        later = [next(iter(find([name])), tuple(name.split("+"))) for name in own]
        return [field for field in later if field in known or field[0] not in index] + usual

    source = next((source for source in SOURCES if find(source.signs)), ANY_TABLE)
    roles = {role: tuple(dict.fromkeys(choose(role))) for role in SYNONYMS}
    has = {role for role, fields in roles.items() if any(field[0] in index for field in fields)}
    only_notices = growing and any(name in index for name in source.notices) and "id" not in has
    if "text" not in has and not only_notices and not (request.wanted.text_optional and "id" in has):
        raise _no_text(file, names, sample)
    if request.wanted.label == "auto" and "label" not in has:
        raise InputError(f"{file} has no label column: call it 'label'. Its columns are: {listed(names)}.")
    asked = [name for name in request.wanted.keep if name != "text"]
    kept = {name: field[0] for name in asked for field in find([name]) or ([(name,)] if growing else [])}
    times = (value for field in roles["time"][:2] if field[0] in index for value in sample(field[0]))
    return Columns(source, tuple(names), roles, kept, any(map(has_open_order, times)))


_NUMBER = re.compile(r"[-+]?[\d.,]+")


def _sole_time(names: Sequence[str], sample: Sample) -> list[Field]:
    """A column that is called much like a time and holds dates, if there is just one."""
    likely = [name for name in names if _TIME_NAME.search(name) and not _OTHER_TIME.search(name)]
    dated: list[Field] = [(name,) for name in likely if sample(name) and all(map(looks_like_date, sample(name)))]
    return dated if len(dated) == 1 else []


_TIME_NAME = re.compile(r"(?i)(?<![a-z])(dat[ae]|time|creat|publi|posted|sent\b|when|zeit)|(date|time|stamp|[_ ]at)$")
_OTHER_TIME = re.compile(r"(?i)\.|user|author|account|join|birth|edit|updat|modif|scrap|collect|retriev|quot|repl|\bid")


@lru_cache(4096)
def _parts(candidate: str) -> Names:
    return tuple(map(plain, candidate.split("+")))


def _named(role: str, request: Request) -> str | None:
    if role == "label":
        return None if request.wanted.label == "auto" else request.wanted.label
    return getattr(request.settings, f"{role}_column", None)


def words_per_value(values: Sequence[str]) -> float:
    # Scripts without spaces have about two characters to a word.
    words = (len(value.split()) + len(_IDEOGRAPH.findall(value)) / 2 for value in values if not looks_like_date(value))
    return sum(words) / max(len(values), 1)


_IDEOGRAPH = re.compile("[\u0e00-\u0e7f\u3040-\u9fff]")


def _no_text(file: str, names: Sequence[str], sample: Sample) -> InputError:
    profiles = any(plain(name).endswith("followerscount") for name in names)
    prose = [name for name in names[:200] if not profiles and words_per_value(sample(name)) >= 3]
    hint = f"--text-column, such as --text-column {prose[0]!r}" if prose else "--text-column"
    message = f"{file} has no text column. Name it with {hint}. Its columns are: {listed(names, 30 if prose else 10)}."
    return InputError(message) if prose else NoPostsError(message)
