import bz2
import os
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from tiny_encoder import write_encoder

from sentimill.flows import evaluate, explain, predict, study, transfer
from sentimill.pipeline.transfer import extra
from sentimill.pipeline.transfer.encoder import Encoder, read_encoder

pytestmark = pytest.mark.skipif(bool(extra.missing()), reason="needs sentimill[transfer]")

# Made-up words, so that neither markers nor the lexicon give the answer away.
TELLING = {
    name: [f"{stem}{end}" for end in ("ab", "ek", "im", "op", "ut", "yz")]
    for name, stem in (("negative", "grz"), ("neutral", "mwq"), ("positive", "plv"))
}
FILLER = [f"zq{a}{b}" for a in "bdfgk" for b in "mnpr"]
POLAR = ("negative", "positive")


def corpus(size, seed, classes=POLAR):
    random = np.random.default_rng(seed)
    labels = [classes[row % len(classes)] for row in range(size)]
    texts = [" ".join([*random.choice(TELLING[label], 1), *random.choice(FILLER, 4)]) for label in labels]
    times = pd.Timestamp("2024-01-01", tz="UTC") + pd.to_timedelta(random.integers(0, 80, size), "D")
    return pd.DataFrame(
        {"id": [f"{seed}-{row}" for row in range(size)], "created_at": times, "text": texts, "label": labels}
    )


def accuracy(output):
    labels = output.labels()
    return (labels["prediction"] == labels["input_label"]).mean()


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    write_encoder(folder, [*FILLER, *(word for words in TELLING.values() for word in words)], dimensions=48)
    return folder


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    corpus(1300, 0).to_parquet(folder / "posts.parquet", row_group_size=100)
    corpus(6, 1)[["text", "label"]].to_csv(folder / "labels.csv", index=False)
    corpus(150, 2).to_parquet(folder / "outside.parquet")
    return folder


@pytest.fixture(scope="module")
def arguments(files, encoder, client):
    return {"labels": files / "labels.csv", "encoder": encoder, "keep": "label", "client": client}


@pytest.fixture(scope="module")
def pretrained(files, arguments, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sentimill.flows.dense.finishing.PLOTTED", 30)
        out = tmp_path_factory.mktemp("pretrained")
        return transfer(files / "posts.parquet", out, pretrain=files / "outside.parquet", **arguments)


def test_pretraining_teaches_what_six_labels_cannot(pretrained, files, arguments, tmp_path):
    assert accuracy(pretrained) > 0.93 > 0.8 > accuracy(transfer(files / "posts.parquet", tmp_path, **arguments))


def test_the_report_has_the_overlap_and_advice_and_the_run_has_no_text(pretrained):
    found = pretrained.report["transfer"]["pretraining"]
    assert found["overlap"] > 0.9
    assert "worth it" in found["advice"]
    page = Path(pretrained.url, "report.html").read_text("utf-8")
    assert found["advice"] in page and "t-SNE" in page
    assert "text" not in pretrained.labels().columns
    saved = b"".join(path.read_bytes() for path in Path(pretrained.url).rglob("*") if path.is_file())
    assert not any(text.encode() in saved for text in corpus(1300, 0).text[:20])
    assert {name.rpartition(".")[2] for name in os.listdir(f"{pretrained.url}/model")} == {"arrow", "json"}


def test_predict_evaluate_and_explain_use_the_network(pretrained, files, client, tmp_path):
    again = predict(pretrained, files / "posts.parquet", tmp_path, keep="text", client=client).labels()
    assert again["p_positive"].tolist() == pretrained.labels()["p_positive"].tolist()
    assert pretrained.predict(again["text"][7])[0].p_positive == again["p_positive"][7]
    assert [one.skipped for one in pretrained.predict(["", "https://t.co/x"])] == ["no_text", "no_known_words"]
    assert evaluate(pretrained, corpus(200, 3)).accuracy > 0.93
    assert explain(pretrained, "zqbm grzyz zqdn").causes[0].text == "grzyz"


def test_splits_change_nothing_and_a_rerun_encodes_nothing(files, arguments, tmp_path, monkeypatch):
    def probabilities(out, **settings):
        return transfer(files / "posts.parquet", out, settings=settings, **arguments).labels()["p_positive"].tolist()

    whole = probabilities(tmp_path / "a")
    assert probabilities(tmp_path / "b", **{"read.split_bytes": 10_000}) == whole
    sizes, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, texts: sizes.append(len(texts)) or encode(self, texts))
    assert probabilities(tmp_path / "a") == whole
    assert sum(sizes) < 60  # only the few that are timed


def test_three_classes_by_id_with_tuning(encoder, client, tmp_path):
    posts = corpus(400, 4, tuple(TELLING))
    settings = {"transfer": {"tune_from": 100, "scores": False, "hidden": [32], "gamma_a": [50, 0.1], "gamma_i": [0]}}
    labels = posts[["id", "label"]][:150]
    run = transfer(posts, tmp_path, labels=labels, encoder=encoder, keep="label", settings=settings, client=client)
    found = run.report["transfer"]
    assert found["chosen"] == found["trials"][0] and found["chosen"]["gamma_a"] < 1
    assert accuracy(run) > 0.9
    assert (run.labels()["source"] == "given").sum() == 150


@pytest.mark.parametrize("teach", [None, 200])
def test_scores_on_random_labels_are_no_better_than_chance(encoder, client, tmp_path, teach):
    posts = corpus(500, 5)
    labels = posts[["text"]][:200].assign(label=np.random.default_rng(0).choice(POLAR, 200))
    settings = {"transfer.gamma_a": [0]}
    run = transfer(posts, tmp_path, labels=labels, encoder=encoder, teach=teach, settings=settings, client=client)
    assert run.report["given"]["score"]["balanced_accuracy"] < 0.6


def test_a_taught_fast_model_needs_no_encoder(files, arguments, tmp_path, monkeypatch):
    monkeypatch.setattr("sentimill.flows.dense.finishing.PLOTTED", 30)
    run = transfer(files / "posts.parquet", tmp_path, pretrain=files / "outside.parquet", teach=300, **arguments)
    assert (run.report["transfer"]["taught"], run.model.needs_text) == (300, False)
    assert not (tmp_path / "model/encoder.arrow").exists()
    assert accuracy(run) > 0.93


def test_the_command_states_its_time_first(command, files, encoder, tmp_path):
    status, _, progress = command(
        "transfer", files / "outside.parquet", "--label-column", "label", "--encoder", encoder, "--out", tmp_path
    )
    assert status == 0
    assert progress.index("Encoding 150 posts") < progress.index("\nencode")


def test_mistakes_exit_with_2_and_the_cause(command, files, encoder, tmp_path, monkeypatch):
    corpus(30, 1, ["positive"]).to_csv(one_class := tmp_path / "one.csv", index=False)
    start, labels = ("transfer", files / "outside.parquet", "--out", tmp_path / "run"), files / "labels.csv"
    for cause, options in {
        "all of one class, positive": ("--labels", one_class, "--encoder", encoder),
        "Too few usable labels in the pre-training": (
            "--labels",
            labels,
            "--pretrain",
            one_class,
            "--encoder",
            encoder,
        ),
        "Unknown encoder no such/model/name": ("--labels", labels, "--encoder", "no such/model/name"),
        "is not a folder": ("--labels", labels, "--encoder", tmp_path / "missing"),
        "Give either --labels": ("--encoder", encoder),
    }.items():
        status, _, message = command(*start, *options)
        assert (status, cause in message) == (2, True), message
    monkeypatch.setattr(extra, "MODULES", ("not_installed",))
    status, _, message = command(*start, "--labels", labels)
    assert (status, "sentimill[transfer]" in message) == (2, True)


@pytest.mark.slow
def test_an_unreachable_hub_exits_with_2(files, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = f"http://127.0.0.1:{closed.getsockname()[1]}"
        environment = os.environ | {"HF_ENDPOINT": hub, "HF_HOME": str(tmp_path / "hub"), "no_proxy": "127.0.0.1"}
        options = ["transfer", files / "posts.parquet", "--labels", files / "labels.csv", "--out", tmp_path / "run"]
        done = subprocess.run(
            [sys.executable, "-m", "sentimill.flows.cli", *options], env=environment, capture_output=True, text=True
        )
    assert (done.returncode, f"hub at {hub}" in done.stderr, "Traceback" in done.stderr) == (2, True, False)
    assert not (tmp_path / "run").exists()


@pytest.mark.filterwarnings("ignore:os.fork")  # gensim's reader forks, and other tests have started JAX
def test_doc2vec_learns_from_posts_and_a_wikipedia_dump(command, files, tmp_path):
    page = "<page><title>Harbour</title><ns>0</ns><id>1</id><revision><text>{}</text></revision></page>"
    page = page.format("[[Harbour]] ship " * 40)
    dump = f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/">{page}</mediawiki>'
    (wiki := tmp_path / "wiki-pages-articles.xml.bz2").write_bytes(bz2.compress(dump.encode()))
    assert command("doc2vec", wiki, files / "outside.parquet", "--out", tmp_path / "model")[0] == 0
    assert {"harbour", "zqbm"} <= set(read_encoder(str(tmp_path / "model")).model.wv.key_to_index)
    assert command("doc2vec", wiki, "--out", files)[0] == 2


@pytest.mark.slow
def test_the_study_draws_its_curves_and_rules_on_each_claim(files, encoder, client, tmp_path, monkeypatch):
    monkeypatch.setattr("sentimill.flows.dense.replication.PLOTTED", {"source": 30, "sentences": 30})
    settings = {
        "study": {"sentences": str(files / "outside.parquet"), "posts": 600, "labels": [4, 8, 40], "draws": 3},
        "transfer": {"hidden": [32], "gamma_a": [0.1], "gamma_i": [0, 0.1], "encoder": {"name": str(encoder)}},
        "transfer.doc2vec.dimensions": 48,
    }
    found = study("gupta18", files / "posts.parquet", tmp_path, settings=settings, client=client)
    verdicts = {(row[0], "doc2vec" in row[1]): row[2] for row in found.table("claims").rows}
    assert len(verdicts) == 12
    assert (verdicts["4", False], verdicts["6", False]) == ("holds", "cannot tell")
    curve = pd.read_csv(tmp_path / "sentences-sentence-encoder.csv")
    assert curve["Labels"].tolist() == [4, 8, 40]
    assert (curve["pre-trained"] > curve["supervised"]).all()
    assert (tmp_path / "source-doc2vec.svg").exists() and (tmp_path / "overlap-doc2vec.svg").exists()
