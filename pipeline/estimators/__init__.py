"""scikit-learn estimators over the text path and the learning loop that the flows use."""

from sentimill.pipeline.estimators.classifiers import CoTraining, NaiveBayes, SelfLearning
from sentimill.pipeline.estimators.vectorizer import PostVectorizer

__all__ = ["CoTraining", "NaiveBayes", "PostVectorizer", "SelfLearning"]
