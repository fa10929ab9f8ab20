"""Read a study's YAML, run its kind, and publish the page with its tables and figures.

A kind is a module with a `Plan`, the Section that the YAML's `study` part must fit, and `run(study, plan) -> Page`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any, Unpack

import msgspec
from msgspec import structs

from sentimill.flows.corpus import Corpus, prepare, text_settings
from sentimill.flows.given import one_source, read_given
from sentimill.flows.job import Inputs, Job, Location, Options, open_job, public_settings, versions
from sentimill.flows.settings import Config, Settings, changed, load_settings, read_config, validate
from sentimill.pipeline import store
from sentimill.pipeline.errors import InputError
from sentimill.pipeline.read.posts import Wanted
from sentimill.pipeline.report.page import Page
from sentimill.pipeline.report.tables import Table
from sentimill.pipeline.section import Section
from sentimill.pipeline.seeds.given import Given
from sentimill.pipeline.studies.claims import CLAIMS
from sentimill.pipeline.studies.methods_page import with_methods

KINDS = {
    "kdd17-batch": "sentimill.flows.studies.batch",
    "kdd17-stream": "sentimill.flows.studies.stream",
    "gupta18": "sentimill.flows.studies.gupta18",
}


class Header(Section, frozen=True):
    """The keys of a study's YAML that are not sections of the settings."""

    kind: str
    config: str | None = None  # the settings to start from


@dataclass(frozen=True)
class Study:
    job: Job  # its settings are the study's config, then the YAML's own sections, then the user's changes
    inputs: Inputs
    labels: Inputs | None
    label_column: str | None
    changes: Mapping[str, Any]

    @property
    def studied(self) -> Settings:
        """The job's settings, where any given labels take the place of the seeds."""
        settings = self.job.settings
        return structs.replace(settings, seeds=structs.replace(settings.seeds, beside_given=False))

    def settings_of(self, config: Config | None) -> Settings:
        """Another recipe, with the user's changes. None is the default one."""
        return load_settings(config, self.changes)

    def prepare(self, settings: Settings) -> tuple[Corpus, Given | None]:
        """The posts and given labels as these settings read them."""
        job = replace(self.job, settings=settings)
        corpus = prepare(job, self.inputs, text_settings(settings), settings.posts, Wanted(label=self.label_column))
        labelled = read_given(job, corpus, self.labels, self.label_column)
        return corpus, labelled.given if labelled else None


@dataclass(frozen=True)
class Findings:
    url: str
    page: Page

    def table(self, name: str) -> Table:
        """The table that was written as NAME.csv."""
        blocks = (block for chapter in self.page.chapters for block in chapter.blocks)
        return {block.name: block for block in blocks if isinstance(block, Table)}[name]

    def summary(self) -> str:
        try:
            lines = [f"{row[0]}. {row[1]} [{row[2]}]" for row in self.table(CLAIMS).rows]
        except KeyError:
            lines = []
        return "\n".join([*lines, f"Report: {store.redact(self.url)}/report.html"])


def study(
    name: Config,
    inputs: Inputs,
    out: Location,
    *,
    labels: Inputs | None = None,
    label_column: str | None = None,
    **options: Unpack[Options],
) -> Findings:
    """Run a study, shipped or from a YAML file, on `inputs`. `out` gets report.html, and its tables and figures.

    Settings whose names start with `study.` change the study's own plan.
    """
    has_labels = one_source(labels, label_column)
    tree = read_config(name)
    if not isinstance(tree.get("kind"), str) or tree["kind"] not in KINDS:
        raise InputError(f"{name} is not a study. Give one of {', '.join(KINDS)}, or a YAML file with one as its kind.")
    header = validate({key: tree.pop(key) for key in Header.__struct_fields__ if key in tree}, Header)
    kind = import_module(KINDS[header.kind])
    changes = dict(options.get("settings") or {})
    own = {key: changes.pop(key) for key in list(changes) if key.partition(".")[0] == "study"}
    schema = msgspec.defstruct("Planned", [("study", kind.Plan)], bases=(Section,), frozen=True)
    plan = validate(changed({"study": tree.pop("study", None) or {}}, own), schema).study  # type: ignore[attr-defined]
    config = options.get("config") or header.config
    settings = load_settings(None, changes, changed(read_config(config) if config else {}, tree))
    with open_job("study", inputs, out, settings, options, [labels], labelled=has_labels) as job:
        page = kind.run(Study(job, inputs, labels, label_column, changes), plan)
        read = [file.public().url for file in job.files]
        page = with_methods(page, header.kind, plan, changes, read, versions(), public_settings(settings))
        page.write(job.staged)
        store.write_json(f"{job.staged}/study.json", {"kind": header.kind, "study": plan})
        job.publish()
    return Findings(job.out, page)
