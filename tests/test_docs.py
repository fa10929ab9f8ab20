"""The examples in the docs work as written, and the links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import click
import openpyxl
import pytest

from sentimill.flows.cli import commands

ROOT = Path(__file__).parents[1]
PAGES = {page.stem: page for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
# The other pages' examples need a cluster, a download or research data, so their commands are only parsed.
RUN = ("README", "estimators", "inputs", "labels", "outputs", "python", "reports", "settings", "stream")


def examples(page):
    """("python", code) and ("command", arguments), in order."""
    for language, block in re.findall(r"(?ms)^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8")):
        if language == "python" and "import " in block:
            yield "python", block
        for line in re.findall(r"(?m)^(?:\$ )?sentimill (.*)", block.replace("\\\n", " ")):
            yield "command", shlex.split(line, comments=True)


def fill_in(sample, truth):
    book = openpyxl.load_workbook(sample)
    header, *rows = book.active.iter_rows()
    place = {cell.value: index for index, cell in enumerate(header)}
    for row in rows:
        row[place["label"]].value = truth[row[place["id"]].value]
    book.save(sample)


@pytest.mark.parametrize("name", RUN)
def test_the_examples_run(name, posts, posts_file, run, command, client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(run.url, "run")
    for path in map(Path, ("posts.parquet", "posts/all.parquet", "tweets/all.parquet")):
        path.parent.mkdir(exist_ok=True)
        shutil.copy(posts_file, path)
    frame = posts.to_pandas().rename(columns={"truth": "label"})
    frame[["text", "label"]][:200].to_csv("labelled.csv", index=False)
    found, variables = list(examples(PAGES[name])), {}
    assert found
    for kind, example in found:
        if kind == "python":
            with client.as_current():
                exec(example, variables)
            continue
        status, _, err = command(*example)
        assert status == 0, (example, err)
        if example[0] == "sample":
            fill_in(example[example.index("--to") + 1], dict(zip(frame.id, frame.label, strict=True)))


@pytest.mark.parametrize("name", sorted(PAGES.keys() - set(RUN)))
def test_the_other_commands_parse(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for kind, example in examples(PAGES[name]):
        if kind == "python":
            compile(example, name, "exec")
            continue
        command = commands
        while isinstance(command, click.Group):
            command = command.commands[example.pop(0)]
        command.make_context(name, example)


def test_links_lead_to_files_and_every_page_is_listed():
    for page in PAGES.values():
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), (page.name, target)
    readme = PAGES["README"].read_text(encoding="utf-8")
    assert [name for name in PAGES if name != "README" and f"docs/{name}.md" not in readme] == []
