"""A run folder of a released format opens, whole, in every later release. Never rewrite these fixtures."""

import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sentimill.flows import evaluate, explain, export, load, predict, sample

FIXTURES = sorted((Path(__file__).parents[1] / "fixtures").glob("format-*.tar.xz"))


@pytest.fixture(params=FIXTURES, ids=lambda path: path.name)
def old(request, tmp_path):
    """Made from generated posts, with given labels of three classes."""
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path / "run", filter="data")
    return load(tmp_path / "run")


def test_it_predicts_what_it_wrote(old, client, tmp_path):
    labels = old.labels()
    again = predict(old, labels[["id", "created_at", "text"]], tmp_path / "again", client=client).labels()
    assert len(labels) == 400
    assert again.prediction.tolist() == labels.prediction.tolist()
    np.testing.assert_allclose(again.filter(like="p_"), labels.filter(like="p_"), rtol=1e-9)


def test_every_command_reads_it(old, tmp_path):
    labels = old.labels()
    assert old.report["records"]["written"] == len(labels)
    assert old.shares()[0].share == old.report["shares"]["overall"]["share"]
    assert export(old, tmp_path / "all.jsonl") == len(labels)
    assert sample(old, tmp_path / "some.csv", 20) == len(pd.read_csv(tmp_path / "some.csv")) == 20
    assert explain(old, labels.text[0]).prediction == labels.prediction[0]
    own = labels[["text", "prediction"]].rename(columns={"prediction": "label"})
    assert evaluate(old, own).accuracy == 1
