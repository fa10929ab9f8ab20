import pickle

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import scipy.sparse as sp
from dask_ml.wrappers import Incremental, ParallelPostFit
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.semi_supervised import SelfTrainingClassifier
from sklearn.utils.estimator_checks import check_estimator

from sentimill.pipeline.estimators import CoTraining, NaiveBayes, PostVectorizer, SelfLearning
from sentimill.pipeline.generate import generate
from sentimill.pipeline.text.settings import Tables, TextSettings

POSTS = generate(4000, drift=0, neutral=0)
TEXTS = np.array(POSTS["text"].to_pylist(), object)
TRUTH = (np.array(POSTS["truth"].to_pylist()) == "positive").astype(int)
FEW = np.where(np.arange(len(TRUTH)) % 20 == 0, TRUTH, -1)
BOTH = PostVectorizer(("unigram", "bigram"), n_features=2**13)
WIDE = PostVectorizer(("unigram", "bigram"))
PAPER = {"smoothing": "add-one", "priors": "data", "relabel": False, "keep": "last"}


@pytest.fixture(scope="module")
def counts():
    return BOTH.transform(TEXTS)


@pytest.mark.parametrize("estimator", [NaiveBayes(), SelfLearning(), CoTraining()], ids=repr)
def test_scikit_learns_own_checks(estimator):
    excused = {} if isinstance(estimator, NaiveBayes) else {"check_classifiers_classes": "-1 means unlabelled"}
    check_estimator(estimator, expected_failed_checks=excused, on_skip=None)


def test_views_stand_side_by_side():
    row = (
        PostVectorizer(("unigram", "bigram", "special"), n_features=1000).transform(["LOVE loves rain :) @a"]).toarray()
    )
    views = np.split(row[0], [1000, 2000])
    assert [sorted(view[view > 0]) for view in views[:2]] == [[1, 2], [1, 1]]
    assert views[2].sum() == 5  # three tags, a word in capitals and a mention


@pytest.mark.parametrize(
    "kind",
    [
        *(list, iter, pa.array, pd.Series, pd.DataFrame),
        lambda texts: pd.Series(texts, dtype="string"),
        lambda texts: pd.Series(texts, dtype=pd.ArrowDtype(pa.string())),
        lambda texts: pd.Series(texts, dtype="category"),
        lambda texts: pa.chunked_array([["before", texts[0]], [], texts[1:]], pa.large_string())[1:],
        lambda texts: [text or 7 for text in texts],
    ],
)
def test_posts_come_in_any_container(kind, monkeypatch):
    monkeypatch.setattr("sentimill.pipeline.estimators.vectorizer.BATCH", 2)
    expected = BOTH.transform(["fish & chips", "", "not bad"])
    assert (BOTH.transform(kind(["fish &amp; chips", None, "not bad"])) != expected).nnz == 0
    assert expected.sum(axis=1).ravel().tolist() == [[3, 0, 3]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: BOTH.transform("one post"), "wrap it in a list"),
        (lambda: BOTH.transform([b"bytes"]), "decode"),
        (lambda: BOTH.transform(pd.DataFrame({"id": [1], "text": ["a"]})), "only the text column"),
        (lambda: PostVectorizer("unigram").fit(), "views must be"),
        (lambda: SelfLearning(threshold=2).fit(np.eye(2), [0, 1]), "threshold"),
        (lambda: SelfLearning().fit(np.eye(2), [-1, 1]), "1 class.*mean unlabelled"),
        (lambda: NaiveBayes(valence=[1, -1]).fit([[1, 0], [0, 1]] * 9, ["happy", "sad"] * 9), "takes 'happy' for neg"),
        (lambda: CoTraining(split=2).fit(np.eye(2), [0, 1]), "leaves a view without columns"),
        (lambda: NaiveBayes(valence=[1]).fit(np.eye(2), [0, 1]), "a value for each column"),
        (lambda: NaiveBayes().partial_fit(np.eye(2), [0, 2], classes=[0, 1]), "not among the classes"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_fitted_vectoriser_carries_its_tables(tmp_path):
    (tmp_path / "slang.tsv").write_text("yum\tvery tasty")
    saved = pickle.dumps(PostVectorizer(text=TextSettings(tables=Tables(slang=str(tmp_path / "slang.tsv")))).fit())
    (tmp_path / "slang.tsv").unlink()
    assert pickle.loads(saved).transform(["yum"]).sum() == 2


def test_seeds_and_valence():
    assert BOTH.seeds(["a :)", "b 😢", "c", "d :) :("]).tolist() == [1, 0, -1, -1]
    assert np.sign(WIDE.transform(["wonderful", "horrible", "not wonderful"]) @ WIDE.valence()).tolist() == [1, -1, -1]


def test_naive_bayes_equals_multinomial_nb_in_batches_and_on_fractions(counts):
    labels = np.array(["a", "b", "c"])[TRUTH + (np.arange(len(TRUTH)) % 7 == 0)]
    for matrix in (counts, TfidfTransformer().fit_transform(counts)):
        expected = MultinomialNB().fit(matrix, labels).predict_proba(matrix)
        batched = NaiveBayes().partial_fit(matrix[:1], labels[:1], ["c", "b", "a"]).partial_fit(matrix[1:], labels[1:])
        np.testing.assert_allclose(batched.predict_proba(matrix), expected, atol=1e-9)
        np.testing.assert_allclose(batched.fit(matrix, labels).predict_proba(matrix), expected, atol=1e-9)


def test_self_learning_equals_self_training_classifier(counts):
    ours = SelfLearning(threshold=0.8, rounds=3, **PAPER).fit(counts, FEW)
    oracle = SelfTrainingClassifier(MultinomialNB(), threshold=np.nextafter(0.8, 0), max_iter=3).fit(counts, FEW)
    assert ours.joined_.sum(axis=1).tolist() == [np.sum(oracle.labeled_iter_ == number) for number in (1, 2, 3)]
    np.testing.assert_allclose(ours.predict_proba(counts), oracle.predict_proba(counts), atol=1e-9)


def test_in_co_training_each_view_teaches_the_other():
    #        first view  second view
    posts = [[9, 0, 0, 0, 1, 0, 0, 0], [0, 9, 0, 0, 0, 1, 0, 0], [9, 0, 0, 0, 0, 0, 9, 0], [0, 9, 0, 0, 0, 0, 0, 9]]
    unseen = [[0, 0, 0, 0, 0, 0, 1, 0], [0, 0, 0, 0, 0, 0, 0, 1]]
    model = CoTraining(**PAPER).fit(posts, ["x", "y", None, np.nan])
    assert model.predict(unseen).tolist() == ["x", "y"]
    assert [view.sum() for view in model.learnt_.taught.features] == [0, 18]


def test_batches_keep_what_the_pool_taught_and_wait_for_every_class(counts):
    model = SelfLearning(**PAPER).partial_fit(counts[:1000], np.minimum(FEW[:1000], 0), classes=[-1, 0, 1])
    assert model.joined_.sum() == 0
    joined = sum(model.partial_fit(counts[at : at + 1500], FEW[at : at + 1500]).joined_.sum() for at in (1000, 2500))
    assert model.learnt_.taught.posts.sum() == joined > model.joined_.sum() > 0


@pytest.mark.parametrize("learner", [SelfLearning, CoTraining])
def test_a_pipeline_learns_from_markers_alone(learner):
    seeds = BOTH.seeds(TEXTS)
    model = make_pipeline(WIDE, learner(valence=WIDE.valence())).fit(TEXTS, seeds)
    assert balanced_accuracy_score(TRUTH[seeds < 0], model.predict(TEXTS[seeds < 0])) > 0.8


def test_a_fitted_pipeline_is_small_enough_to_send_and_can_go_on_learning():
    model = make_pipeline(WIDE, CoTraining(valence=WIDE.valence())).fit(TEXTS, FEW)
    sent = pickle.dumps(model)
    assert len(sent) < 2**20
    learners = model[1], pickle.loads(sent)[1]
    counts = WIDE.transform(TEXTS[:100])
    np.testing.assert_array_equal(*(one.partial_fit(counts, TRUTH[:100]).predict_proba(counts) for one in learners))


def test_rounds_that_do_harm_are_not_kept():
    """The third word is a sign of class 1, but the pool has it only beside a stronger sign of class 0."""
    rng = np.random.default_rng(0)
    labelled, pool = [[3, 0, 0, 0]] * 100 + [[0, 3, 1, 0]] * 100 + [[0, 0, 1, 0]] * 100, [[3, 0, 3, 0]] * 5000
    posts = np.hstack([labelled + pool, np.eye(50)[rng.integers(50, size=5300)] * 0.01])
    labels = [0] * 100 + [1] * 200 + [-1] * 5000
    plain = {**PAPER, "threshold": 0.5}
    last, best = (SelfLearning(**plain | {"keep": keep}).fit(posts, labels) for keep in ("last", "best"))
    assert last.score(posts[:300], labels[:300]) < 0.7
    assert (best.score(posts[:300], labels[:300]), len(best.joined_)) == (1, 0)


def test_a_grid_search_reaches_both_steps():
    grid = {"postvectorizer__n_features": [1, 2**13], "naivebayes__priors": ["data", "equal"]}
    search = GridSearchCV(make_pipeline(PostVectorizer(), NaiveBayes()), grid, cv=2).fit(TEXTS[:1000], TRUTH[:1000])
    assert search.best_params_["postvectorizer__n_features"] == 2**13


@pytest.mark.parametrize(("learner", "labels"), [(NaiveBayes, TRUTH), (SelfLearning, FEW), (CoTraining, FEW)])
def test_under_incremental(learner, labels, counts):
    blocks = BOTH.transform(da.from_array(TEXTS, 2000))
    wrapped = Incremental(learner(), shuffle_blocks=False).fit(blocks, da.from_array(labels, 2000), classes=[0, 1])
    expected = learner().partial_fit(counts[:2000], labels[:2000], [0, 1]).partial_fit(counts[2000:], labels[2000:])
    np.testing.assert_allclose(wrapped.predict_proba(blocks).compute(), expected.predict_proba(counts))
    assert wrapped.predict(blocks).compute().tolist() == expected.predict(counts).tolist()


def test_under_parallel_post_fit_with_an_empty_partition(client, counts):
    model = ParallelPostFit(make_pipeline(BOTH, CoTraining())).fit(TEXTS, FEW)
    frame = dd.from_pandas(pd.DataFrame({"text": TEXTS, "row": range(len(TEXTS))}), npartitions=4)
    texts = frame[frame.row >= 1000].text
    assert client.compute(model.predict(texts)).result().tolist() == model.predict(TEXTS[1000:]).tolist()
    np.testing.assert_allclose(client.compute(model.predict_proba(texts)).result(), model.predict_proba(TEXTS[1000:]))
    assert (sp.csr_matrix(client.compute(BOTH.transform(texts)).result()) != counts[1000:]).nnz == 0
    column = da.from_array(TEXTS[:, None], 2000)
    assert client.compute(model.predict(column)).result().tolist() == model.predict(TEXTS).tolist()
