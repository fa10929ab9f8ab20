"""All settings, and how a config file, `--set` and flags become them."""

import difflib
import os
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml

from sentimill.cluster.settings import ClusterSettings
from sentimill.pipeline.errors import InputError
from sentimill.pipeline.read.settings import ReadSettings
from sentimill.pipeline.section import Section
from sentimill.pipeline.settings import FeatureSettings, LearningSettings, PostSettings, SeedSettings
from sentimill.pipeline.stream.settings import StreamSettings
from sentimill.pipeline.text.settings import TextSettings
from sentimill.pipeline.transfer.settings import TransferSettings

Schema = TypeVar("Schema", bound=msgspec.Struct)
Config = str | os.PathLike[str]


class Settings(Section, frozen=True):
    read: ReadSettings = msgspec.field(default_factory=ReadSettings)
    posts: PostSettings = msgspec.field(default_factory=PostSettings)
    text: TextSettings = msgspec.field(default_factory=TextSettings)
    features: FeatureSettings = msgspec.field(default_factory=FeatureSettings)
    seeds: SeedSettings = msgspec.field(default_factory=SeedSettings)
    learning: LearningSettings = msgspec.field(default_factory=LearningSettings)
    stream: StreamSettings = msgspec.field(default_factory=StreamSettings)
    transfer: TransferSettings = msgspec.field(default_factory=TransferSettings)
    cluster: ClusterSettings = msgspec.field(default_factory=ClusterSettings)


class _Loader(yaml.BaseLoader):
    """Leaves every value but null as text, for the schema to convert: YAML would read the language `no` as false."""

    def construct_scalar(self, node: Any) -> Any:
        return None if not node.style and node.value in ("", "~", "null") else node.value

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        names = [key.value for key, _ in node.value]
        for name in (name for name in names if names.count(name) > 1):
            raise yaml.YAMLError(f"{name} appears twice, and the second would silently replace the first.")
        return super().construct_mapping(node, deep)


def load_settings(
    config: Config | None = None, changes: Mapping[str, Any] | None = None, base: Mapping[str, Any] | None = None
) -> Settings:
    """`changes` has dotted names, such as `learning.threshold`. They outrank the config, which outranks `base`."""
    return validate(changed(changed(base or {}, read_config(config) if config else {}), changes or {}), Settings)


def read_config(config: Config) -> dict[str, Any]:
    """A shipped config by its name, or a YAML file."""
    shipped = {file.name.removesuffix(".yaml"): file for file in files("sentimill.configs").iterdir()}
    shipped = {name: file for name, file in shipped.items() if file.name.endswith(".yaml")}
    try:
        tree = yaml.load(shipped.get(os.fspath(config), Path(config).expanduser()).read_bytes(), _Loader)
    except OSError as error:
        names = ", ".join(sorted(shipped))
        raise InputError(
            f"Cannot read the config {config}: {error.strerror}. Give a YAML file or one of: {names}."
        ) from None
    except yaml.reader.ReaderError:
        raise InputError(f"The config {config} is not UTF-8 text. Save it as UTF-8.") from None
    except yaml.YAMLError as error:
        cause = str(error).replace('in "<byte string>", ', "")
        raise InputError(f"The config {config} is not valid YAML. Correct it: {cause}") from None
    if not isinstance(tree, dict | None):
        raise InputError(f"The config {config} must hold sections, as in 'learning: {{threshold: 0.8}}'.")
    return tree or {}


def parse_change(text: str) -> tuple[str, Any]:
    """
    >>> parse_change("posts.languages=[en, es]")
    ('posts.languages', ['en', 'es'])
    """
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--set {text} has no value. Write it as in --set learning.threshold=0.8.")
    try:
        return name.strip(), yaml.load(value, _Loader)
    except yaml.YAMLError:
        return name.strip(), value


def changed(tree: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    result = dict(tree)
    for name, value in changes.items():
        first, _, rest = str(name).partition(".")
        inner = result.get(first)
        result[first] = (
            changed(inner if isinstance(inner, dict) else {}, {rest: value}) if rest else _over(inner, value)
        )
    return result


def _over(old: Any, new: Any) -> Any:
    """A section, even an empty one, leaves alone the settings that it does not name."""
    if not (isinstance(old, dict) and isinstance(new, dict | None)):
        return new
    return old | {name: _over(old.get(name), value) for name, value in (new or {}).items()}


def validate(tree: Mapping[str, Any], schema: type[Schema]) -> Schema:
    kind = msgspec.inspect.type_info(schema)
    try:
        return msgspec.convert(_as_meant(tree, kind, "", _names(kind)), schema, strict=False)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$.")
        name = place.rstrip("`")
        choices = getattr(_names(kind).get(name), "values", None)
        remedy = f"Use one of: {', '.join(map(str, choices))}." if choices else "docs/settings.md lists the values."
        raise InputError(f"Bad value for {name or 'a setting'}: {problem}. {remedy}") from None


def _named(mapping: Mapping[Any, Any]) -> dict[str, Any]:
    return {str(key): value for key, value in mapping.items()}


def _bare(kind: msgspec.inspect.Type) -> msgspec.inspect.Type:
    return kind.type if isinstance(kind, msgspec.inspect.Metadata) else kind


def _names(kind: msgspec.inspect.Type, prefix: str = "") -> dict[str, msgspec.inspect.Type]:
    """The type of every setting, by its dotted name."""
    kind = _bare(kind)
    if not isinstance(kind, msgspec.inspect.StructType):
        return {prefix.rstrip("."): kind}
    return {name: leaf for field in kind.fields for name, leaf in _names(field.type, f"{prefix}{field.name}.").items()}


def _as_meant(value: Any, kind: msgspec.inspect.Type, prefix: str, known: Mapping[str, object]) -> Any:
    """Name an unknown setting, and accept what people type: `en, es` for a list, `yes` for true, an empty section."""
    kind = _bare(kind)
    if isinstance(kind, msgspec.inspect.StructType) and isinstance(value, Mapping | None):
        fields, value = {field.name: field.type for field in kind.fields}, _named(value or {})
        for name in value.keys() - fields.keys():
            inner = f".{next(iter(value[name]))}" if isinstance(value[name], dict) and value[name] else ""
            raise InputError(_unknown(f"{prefix}{name}{inner}", list(known)))
        return {name: _as_meant(inner, fields[name], f"{prefix}{name}.", known) for name, inner in value.items()}
    if isinstance(kind, msgspec.inspect.VarTupleType) and isinstance(value, str):
        return [item.strip() for item in value.split(",")]
    if isinstance(kind, msgspec.inspect.LiteralType) and isinstance(value, str) and value.lower() in kind.values:
        return value.lower()
    if isinstance(kind, msgspec.inspect.BoolType) and isinstance(value, str):
        return yaml.constructor.SafeConstructor.bool_values.get(value.lower(), value)
    if isinstance(kind, msgspec.inspect.FloatType) and isinstance(value, str) and value.startswith("."):
        return f"0{value}"
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return _named(value)
    return value.item() if hasattr(value, "item") else value  # a NumPy number


def _unknown(name: str, known: list[str]) -> str:
    last = name.rpartition(".")[2]
    close = [other for other in known if other.endswith(f".{last}")] or difflib.get_close_matches(name, known, 2, 0.5)
    remedy = f"Did you mean {' or '.join(close)}?" if close else "docs/settings.md lists them all."
    return f"There is no setting {name}. {remedy}"
