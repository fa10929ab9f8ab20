"""The last chapter of every study: what it takes to repeat it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import msgspec

from sentimill.pipeline.report.methods import flat, method_blocks
from sentimill.pipeline.report.page import Chapter, Page
from sentimill.pipeline.section import Section
from sentimill.pipeline.store import redact


def with_methods(
    page: Page,
    kind: str,
    plan: Section,
    changed: Mapping[str, Any],
    inputs: Sequence[str],
    versions: Mapping[str, str],
    settings: Mapping[str, Any],
) -> Page:
    """`changed` are the settings that the user set, by dotted name, and `settings` all of them."""
    steps = {name: redact(value) for name, value in flat(msgspec.to_builtins(plan)) if value not in ("null", "[]")}
    own = [(name, value) for name, value in flat(settings) if any(f"{name}.".startswith(f"{one}.") for one in changed)]
    text = (
        f"We ran the study {kind} of sentimill {versions['sentimill']}, {page.subtitle[0].lower()}{page.subtitle[1:]}. "
        f"Its plan was: {'; '.join(f'{name} = {value}' for name, value in steps.items())}."
    )
    if own:
        text += f" We set {'; '.join(f'{name} = {value}' for name, value in own)}."
    blocks = method_blocks(text, inputs, versions, {"study": steps, **settings})
    return replace(page, chapters=[*page.chapters, Chapter("Methods", blocks)])
