"""Write docs/settings.md and configs/default.yaml from the settings' schema, so that neither can fall behind it."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect

from sentimill.flows.settings import Settings

ROOT = Path(__file__).parents[1]
INTRODUCTION = """# Settings

A setting comes from, in rising order of rank: its default, `--config`, `--set`, and a flag of its own such as
`--threshold`. `--config` takes a YAML file or the name of a shipped one: `default` lists every setting, and `paper` is
the [published recipe](methods.md). An unknown name or a bad value stops the run before it starts.

```console
$ sentimill annotate posts.parquet --out run --config paper --set posts.retweets=train --set 'posts.languages=[en, es]'
```

In Python the same are `config="paper"` and `settings={"posts.retweets": "train"}`.
This page is written by `python scripts/document_settings.py`.
"""


def leaves(struct: Any, prefix: str = "") -> Iterator[tuple[str, inspect.Metadata, str]]:
    """(dotted name, type with description, default as YAML) for each setting."""
    for field in inspect.type_info(type(struct)).fields:
        value = getattr(struct, field.name)
        if isinstance(value, msgspec.Struct):
            yield from leaves(value, f"{prefix}{field.name}.")
        else:
            yield prefix + field.name, field.type, json.dumps(msgspec.to_builtins(value))


def values(kind: inspect.Type) -> str:
    if isinstance(kind, inspect.Metadata):
        return values(kind.type)
    if isinstance(kind, inspect.UnionType):
        return " or ".join(filter(None, map(values, kind.types)))
    if isinstance(kind, inspect.LiteralType):
        return ", ".join(f"`{value}`" for value in kind.values)
    if isinstance(kind, inspect.IntType | inspect.FloatType):
        signs = {"≥": kind.ge, ">": kind.gt, "≤": kind.le, "<": kind.lt}
        bounds = ", ".join(f"{sign} {bound:,}" for sign, bound in signs.items() if bound is not None)
        return f"{'integer' if isinstance(kind, inspect.IntType) else 'number'} {bounds}".strip()
    plain = {
        "BoolType": "`true`, `false`",
        "StrType": "text",
        "NoneType": "`null`",
        "DictType": "map",
        "StructType": "",
    }
    return plain.get(type(kind).__name__, "list")


def page() -> str:
    lines, section = [INTRODUCTION.rstrip()], None
    for name, kind, default in leaves(Settings()):
        if section != (section := name.partition(".")[0]):
            lines += ["", f"## {section}", "", "| setting | default | values | meaning |", "|---|---|---|---|"]
        lines.append(f"| `{name}` | `{default.strip(chr(34))}` | {values(kind)} | {description(kind)} |")
    return "\n".join(lines) + "\n"


def config() -> str:
    lines = ["# Every setting, at its default. Copy what you want to change into a file of your own."]
    opened: list[str] = []
    for name, kind, default in leaves(Settings()):
        *sections, last = name.split(".")
        lines += [f"{'  ' * n}{inner}:" for n, inner in enumerate(sections) if sections[: n + 1] != opened[: n + 1]]
        lines += [f"{'  ' * len(sections)}{line}" for line in (f"# {description(kind)}", f"{last}: {default}")]
        opened = sections
    return "\n".join(lines) + "\n"


def description(kind: inspect.Metadata) -> str:
    return kind.extra_json_schema["description"]


if __name__ == "__main__":
    (ROOT / "docs/settings.md").write_text(page(), encoding="utf-8")
    (ROOT / "configs/default.yaml").write_text(config(), encoding="utf-8")
