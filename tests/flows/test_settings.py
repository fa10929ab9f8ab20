import runpy
from pathlib import Path

import pytest

from sentimill.flows.settings import Settings, load_settings, parse_change, read_config
from sentimill.pipeline.errors import InputError

ROOT = Path(__file__).parents[2]


def test_the_default_config_and_the_settings_page_follow_the_schema():
    script = runpy.run_path(str(ROOT / "scripts/document_settings.py"))
    assert load_settings("default") == Settings()
    assert (ROOT / "configs/default.yaml").read_text(encoding="utf-8") == script["config"]()
    assert (ROOT / "docs/settings.md").read_text(encoding="utf-8") == script["page"]()


def test_changes_outrank_the_config_and_leave_its_other_settings():
    settings = load_settings("paper", {"learning.threshold": 0.7})
    assert (settings.learning.threshold, settings.learning.smoothing) == (0.7, "add-one")


@pytest.mark.parametrize("text", ["text:", "text: {tables: {slang: mine.tsv}}"])
def test_a_section_leaves_the_settings_that_it_does_not_name(text, tmp_path):
    (tmp_path / "mine.yaml").write_text(text)
    assert load_settings(tmp_path / "mine.yaml", base=read_config("paper")).text.tables.emoticons == "paper"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_is_read_as_people_type_and_save_it(encoding, tmp_path):
    text = "posts:\r\n  languages: en, es\r\ntext:\r\nseeds:\r\n  label_map: {1: negative, 2: positive}\r\n"
    (tmp_path / "mine.yaml").write_bytes((text + "learning.threshold: 8e-1\r\n").encode(encoding))
    settings = load_settings(tmp_path / "mine.yaml")
    assert settings.posts.languages == ("en", "es")
    assert settings.seeds.label_map == {"1": "negative", "2": "positive"}
    assert settings.learning.threshold == 0.8


def test_yes_and_no_stay_words_where_words_are_meant(tmp_path):
    (tmp_path / "mine.yaml").write_text("posts: {languages: [no]}\nseeds: {label_map: {no: negative}, agreement: yes}")
    settings = load_settings(tmp_path / "mine.yaml", dict([parse_change("read.text_column=007")]))
    assert settings.posts.languages == ("no",)
    assert settings.seeds.label_map == {"no": "negative"}
    assert settings.seeds.agreement is True
    assert settings.read.text_column == "007"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("learning: {treshold: 1}", "Did you mean learning.threshold"),
        ("lerning: {rounds: 1}", "Did you mean learning.rounds"),
        ("learning: {rounds: many}", "learning.rounds"),
        ("learning: {threshold: .nan}", "learning.threshold"),
        ("learning: 3", "learning"),
        ("- a list", "must hold sections"),
        ("learning: {rounds: 1", "not valid YAML"),
        ("learning: {rounds: 1}\nlearning: {threshold: 0.5}", "learning appears twice"),
    ],
)
def test_a_bad_config_names_its_fault(text, cause, tmp_path):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_settings(tmp_path / "mine.yaml")
