"""Given labels find their posts."""

import pandas as pd
import pytest

from sentimill.flows import InputError, annotate


@pytest.fixture(scope="module")
def frame(posts):
    return posts.to_pandas().drop_duplicates("text")[:3000]


@pytest.fixture(scope="module")
def polar(frame):
    return frame[frame.truth != "neutral"].sample(200, random_state=0).rename(columns={"truth": "label"})


def given(run):
    labels = run.labels()
    return labels[labels.source == "given"].set_index("id").label.to_dict()


@pytest.mark.parametrize("columns", [["id", "label"], ["text", "label"], ["id", "text", "label"]])
def test_a_file_names_posts_by_id_or_by_text(columns, frame, polar, client, tmp_path):
    polar[columns].to_csv(tmp_path / "labels.csv", index=False)
    run = annotate(frame, tmp_path / "run", labels=tmp_path / "labels.csv", rounds=1, client=client)
    assert given(run) == polar.set_index("id").label.to_dict()
    assert sum(run.report["given"]["used"].values()) == run.report["given"]["matched"] == 200


def test_a_shared_id_with_another_text_names_no_post(frame, polar, client, tmp_path):
    labels = polar.assign(text=polar.text + " indeed")[["id", "text", "label"]]
    run = annotate(frame, tmp_path / "run", labels=labels, rounds=0, client=client)
    assert given(run) == {}
    assert sum(run.report["given"]["used"].values()) == 200


def test_a_column_replaces_the_seeds_under_the_papers_settings(frame, polar, client, tmp_path):
    coded = frame.assign(coded=polar.label.map({"negative": 0, "positive": 4}))
    run = annotate(coded, tmp_path / "run", label_column="coded", config="paper", method="self-learning", client=client)
    assert given(run) == polar.set_index("id").label.to_dict()
    assert "seed" not in run.report["records"]["labelled"]


def test_conflicting_labels_are_listed_and_not_used(frame, polar, client, tmp_path, caplog):
    other = polar[:1].assign(label=polar.label[:1].map({"negative": "positive", "positive": "negative"}))
    labels = pd.concat([polar, other, polar[1:2]])[["id", "label"]]
    run = annotate(frame, tmp_path / "run", labels=labels, rounds=0, client=client)
    assert given(run) == polar[1:].set_index("id").label.to_dict()
    assert run.report["given"]["conflict_examples"] == [other.id.item()]
    assert other.id.item() in caplog.text


def test_ids_that_name_no_post_or_several_are_refused(frame, polar, client, tmp_path):
    with pytest.raises(InputError, match="No id in the labelled file"):
        annotate(frame, tmp_path / "run", labels=polar[["id", "label"]].assign(id=range(200)), client=client)
    numbered = frame.assign(id=[row % 1000 for row in range(len(frame))])
    with pytest.raises(InputError, match="Several different posts"):
        annotate(numbered, tmp_path / "run", labels=polar[["id", "label"]].assign(id=range(200)), client=client)


def test_labels_of_one_class_are_refused(frame, polar, client, tmp_path):
    with pytest.raises(InputError, match="all of one class"):
        annotate(frame, tmp_path / "run", labels=polar[["id", "label"]].assign(label="positive"), client=client)
