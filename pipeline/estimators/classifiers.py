"""Naive Bayes, self-learning and co-training on sparse counts. Each is one lane of the learning loop."""

import pickle
from dataclasses import replace
from typing import Any, ClassVar, Self

import msgspec
import numpy as np
import pyarrow as pa
import scipy.sparse as sp
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    check_non_negative,
    column_or_1d,
    validate_data,
)

from sentimill.pipeline.hashing import hash_runs
from sentimill.pipeline.learn import bayes
from sentimill.pipeline.learn.choice import choose
from sentimill.pipeline.learn.lanes import POOL, SEED, Course, Examples, View, lane_for
from sentimill.pipeline.learn.rounds import Learnt, lane_odds, learn_in_memory, view_odds
from sentimill.pipeline.seeds.classes import NEGATIVE, NONE, POSITIVE
from sentimill.pipeline.seeds.weak import lexicon_score
from sentimill.pipeline.settings import LearningSettings, Method, SeedSettings
from sentimill.pipeline.store import Array

MOST_CLASSES = np.iinfo(np.int8).max
PLAINLY = 3  # standard errors
_DEFAULT = LearningSettings()
_TABLES = ("valence", "course_", "learnt_")


class _Learner(ClassifierMixin, BaseEstimator):
    _method: ClassVar[Method] = "self-learning"
    valence: Array | None
    learnt_: Learnt

    def fit(self, X: Any, y: Any) -> Self:
        if hasattr(self, "learnt_"):
            del self.learnt_
        return self._learn(X, y, None)

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """Learn from one more batch. The first call must name all the `classes`."""
        if classes is None and not hasattr(self, "learnt_"):
            raise ValueError("classes must be passed on the first call to partial_fit")
        return self._learn(X, y, classes)

    def predict_proba(self, X: Any) -> Array:
        check_is_fitted(self, "learnt_")
        if hasattr(X, "map_blocks"):  # dask-ml's wrappers pass a Dask Series down the pipeline whole
            return X.map_blocks(self.predict_proba, chunks=(X.chunks[0], len(self.classes_)), meta=np.empty((0, 0)))
        counts = self._counts(X, reset=False)
        weights, lexicon = self.learnt_.weights, self._lexicon(counts)
        odds = lane_odds(self.course_, weights, view_odds(self._views(counts), weights))[:, 0]
        return bayes.probabilities(odds if lexicon is None else odds + lexicon[:, None])

    def predict(self, X: Any) -> Array:
        check_is_fitted(self, "learnt_")
        if hasattr(X, "map_blocks"):
            return X.map_blocks(self.predict, drop_axis=1, meta=self.classes_[:0])
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _learn(self, X: Any, y: Any, classes: Any) -> Self:
        earlier = getattr(self, "learnt_", None)
        counts = self._counts(X, reset=earlier is None)
        numbers = self._class_numbers(y, classes, first=earlier is None)
        check_consistent_length(counts, numbers)
        self.course_ = course = self._course()
        examples = Examples(
            role=np.where(numbers >= 0, SEED, POOL),
            sentiment=np.array([*course.classes, NONE], np.int8)[numbers],
            draw=hash_runs(counts.indptr, counts.indices),
            matrices=lambda rows, _: self._views(counts[rows]),
            lexicon=self._lexicon(counts),
        )
        if examples.lexicon is not None:
            self._check_order(numbers[numbers >= 0], examples.lexicon[numbers >= 0])
        lane = replace(course.lanes[0], rounds=self._rounds(numbers, examples, earlier))
        self.learnt_ = learn_in_memory(replace(course, lanes=(lane,)), [examples], earlier)
        return self

    def _check_order(self, numbers: Array, lexicon: Array) -> None:
        """With classes such as "happy" and "sad", the lexicon would vote for the wrong one."""
        varied = numbers.any() and not numbers.all() and np.ptp(lexicon)
        if varied and np.corrcoef(numbers, lexicon)[0, 1] * np.sqrt(len(numbers)) < -PLAINLY:
            first, second = self.classes_.tolist()
            raise ValueError(
                f"valence takes {first!r} for negative, as it sorts first, but its posts are more positive than "
                f"those of {second!r}. Label them 0 for negative and 1 for positive"
            )

    def _rounds(self, numbers: Array, examples: Examples, earlier: Learnt | None) -> int:
        course, (lane,) = self.course_, self.course_.lanes
        known = np.bincount(numbers[numbers >= 0], minlength=len(self.classes_))
        # Until each class has been met, the pool could only be given wrong labels.
        if not lane.rounds or not (known + (earlier.seeds.posts[0, 0] if earlier else 0)).all():
            return 0
        if course.settings.keep == "last":
            return lane.rounds
        trial = replace(course, lanes=(replace(lane, held=(0.0, SeedSettings().holdout)),))
        return choose(trial.lanes, learn_in_memory(trial, [examples], earlier).outcomes, course.settings).round

    def _counts(self, X: Any, reset: bool) -> sp.csr_array:
        # An empty partition is no reason to fail, except when it is all there is to learn from.
        checked = validate_data(self, X, reset=reset, accept_sparse="csr", dtype=np.float64, ensure_min_samples=+reset)
        if checked.shape[0]:
            check_non_negative(checked, type(self).__name__)
        return sp.csr_array(checked)

    def _unlabelled(self, labels: Array) -> Array:
        return np.zeros(len(labels), bool)

    def _class_numbers(self, y: Any, classes: Any, first: bool) -> Array:
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        labels = column_or_1d(np.asarray(y, object if isinstance(y, list) else None), warn=True)
        labelled = ~self._unlabelled(labels)
        given = _plain(labels[labelled])
        check_classification_targets(given)
        if first:
            named = given if classes is None else np.asarray(classes, object)
            self.classes_ = np.unique(_plain(named[~self._unlabelled(named)]))
            if not 2 <= len(self.classes_) <= MOST_CLASSES:
                hint = "" if labelled.all() else ". -1, None and NaN mean unlabelled"
                raise ValueError(f"y has {len(self.classes_)} class(es); 2 to {MOST_CLASSES} are needed{hint}")
        if len(unknown := np.setdiff1d(given, self.classes_)):
            raise ValueError(f"y holds {unknown.tolist()}, which are not among the classes {self.classes_.tolist()}")
        numbers = np.full(len(labels), NONE)
        numbers[labelled] = self.classes_.searchsorted(given)
        return numbers

    def _course(self) -> Course:
        own = {name: value for name, value in self.get_params().items() if name in _DEFAULT.__struct_fields__}
        plain = {name: value.item() if isinstance(value, np.generic) else value for name, value in own.items()}
        # msgspec's errors are ValueErrors, as scikit-learn expects.
        settings = msgspec.convert({"method": self._method, "rounds": 0, **plain}, LearningSettings)
        valence, kinds = self.valence, len(self.classes_)
        if valence is not None and (kinds != 2 or np.shape(valence) != (self.n_features_in_,)):
            raise ValueError("valence needs a value for each column of X, and two classes that sort negative first")
        views = []
        for name, columns in zip(("unigram", "bigram"), self._columns(), strict=False):
            size = columns.stop - columns.start
            views.append(View(name, size, size, None if valence is None else np.asarray(valence, float)[columns]))
        classes = (NEGATIVE, POSITIVE) if kinds == 2 else tuple(range(kinds))
        return Course((lane_for(self._method, settings),), tuple(views), classes, settings, "float64")

    def _columns(self) -> list[slice]:
        return [slice(0, self.n_features_in_)]

    def _views(self, counts: sp.csr_array) -> list[bayes.Matrix]:
        views = [counts[:, columns] for columns in self._columns()] if len(self._columns()) > 1 else [counts]
        # Copies of one type each, so that the kernels are compiled once.
        return [bayes.Matrix(v.indptr.astype(np.int64), v.indices.astype(np.int32), v.data.copy()) for v in views]

    def _lexicon(self, counts: sp.csr_array) -> Array | None:
        if self.valence is None:
            return None
        return lexicon_score(counts @ np.maximum(np.outer(self.valence, [1, -1]), 0))

    def __getstate__(self) -> dict[str, Any]:
        """Dask sends the estimator with each graph, and its tables, a row for each hash bucket, are nearly empty."""
        state = dict(super().__getstate__())
        tables = pickle.dumps({name: state.pop(name) for name in _TABLES if name in state}, protocol=5)
        return state | {"tables": (pa.compress(tables, "zstd", asbytes=True), len(tables))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        tables = pickle.loads(pa.decompress(*state["tables"], "zstd"))
        super().__setstate__({name: value for name, value in state.items() if name != "tables"} | tables)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = tags.classifier_tags.poor_score = True
        return tags


def _plain(labels: Array) -> Array:
    """Labels that were objects only because of the marks among them get their own type back."""
    return np.array(labels.tolist()) if labels.dtype == object else labels


class NaiveBayes(_Learner):
    """Multinomial Naive Bayes. With its defaults it equals scikit-learn's `MultinomialNB()`.

    >>> NaiveBayes().fit([[2, 0], [0, 1]], ["sad", "glad"]).predict_proba([[0, 1]]).round(3)  # 2/3 against 1/4
    array([[0.727, 0.273]])
    """

    def __init__(self, *, smoothing: str = "add-one", priors: str = "data", valence: Array | None = None) -> None:
        self.smoothing, self.priors, self.valence = smoothing, priors, valence


class SelfLearning(_Learner):
    """Naive Bayes that also learns from the unlabelled posts it is sure of. Their label in `y` is -1, None or NaN."""

    def __init__(
        self,
        *,
        threshold: float = _DEFAULT.threshold,
        rounds: int = _DEFAULT.rounds,
        smoothing: str = _DEFAULT.smoothing,
        priors: str = _DEFAULT.priors,
        relabel: bool = _DEFAULT.relabel,
        keep: str = _DEFAULT.keep,
        valence: Array | None = None,
    ) -> None:
        self.threshold, self.rounds, self.relabel, self.keep = threshold, rounds, relabel, keep
        self.smoothing, self.priors, self.valence = smoothing, priors, valence

    @property
    def joined_(self) -> Array:
        """[round, class]: how many unlabelled posts of the last batch reached the threshold."""
        return np.array([outcome.joined[0] for outcome in self.learnt_.outcomes])[:-1]

    def _unlabelled(self, labels: Array) -> Array:
        if labels.dtype.kind in "iuf":
            return (labels == -1) | (labels != labels)
        from pandas import isna

        missing = isna(labels)
        return missing | np.isin(np.where(missing, "", labels).astype(str), ("-1", "-1.0"))


class CoTraining(SelfLearning):
    """Two Naive Bayes classifiers that teach each other. The second view starts at column `split`, or half way."""

    _method = "co-training"

    def __init__(
        self,
        *,
        split: int | None = None,
        threshold: float = _DEFAULT.threshold,
        rounds: int = _DEFAULT.rounds,
        smoothing: str = _DEFAULT.smoothing,
        priors: str = _DEFAULT.priors,
        relabel: bool = _DEFAULT.relabel,
        keep: str = _DEFAULT.keep,
        valence: Array | None = None,
    ) -> None:
        super().__init__(threshold=threshold, rounds=rounds, relabel=relabel, keep=keep)
        self.smoothing, self.priors, self.valence = smoothing, priors, valence
        self.split = split

    def _columns(self) -> list[slice]:
        width = self.n_features_in_
        split = width // 2 if self.split is None else self.split
        if not 0 < split < width:
            raise ValueError(f"split={split} leaves a view without columns: X has n_features={width}")
        return [slice(0, split), slice(split, width)]
