"""Self-learning tweet labels with pandas and scikit-learn (regex tokens, no stemming).
Usage: peer_sklearn.py INPUT.parquet OUT_DIR"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp
from joblib import Parallel, delayed
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.semi_supervised import SelfTrainingClassifier

POSITIVE = r"[:;]-?\)|=\)|:-?D|&lt;3|[😀😁😂😃😄😊😍😘❤💕👍]"
NEGATIVE = r":['-]?\(|=\(|&lt;/3|[😢😭😞😔😡😠💔👎☹]"
NOISE = r"https?://\S+|@[a-z0-9_]+|&[a-z]+;"
FEATURES, ROUNDS, CONFIDENCE = 2**18, 5, 0.9
CHUNK = 100_000


def featurise(text):
    pos, neg = text.str.contains(POSITIVE), text.str.contains(NEGATIVE)
    clean = text.str.lower().str.replace(NOISE, " ", regex=True)
    hasher = HashingVectorizer(
        n_features=FEATURES,
        token_pattern="[a-z]{2,}",
        stop_words="english",
        lowercase=False,
        alternate_sign=False,
        norm=None,
    )
    return hasher.transform(clean.tolist()), np.where(pos != neg, pos, -1)


def main(source, out):
    df = pd.read_parquet(source, columns=["id", "created_at", "text"])
    df = df[~df.text.str.startswith("RT @")]
    text = df.pop("text")
    # take() copies: a plain slice of an Arrow column would pickle its whole buffer.
    chunks = np.array_split(np.arange(len(df)), len(df) // CHUNK + 1)
    parts = Parallel(n_jobs=2)(delayed(featurise)(text.take(rows)) for rows in chunks)
    x = sp.vstack([p[0] for p in parts], format="csr")
    seed = np.concatenate([p[1] for p in parts])
    del text, parts

    model = SelfTrainingClassifier(MultinomialNB(), threshold=CONFIDENCE, max_iter=ROUNDS)
    model.fit(x, seed)
    df["p_positive"] = p = model.predict_proba(x)[:, 1]
    df["label"] = np.where(model.transduction_ >= 0, model.transduction_, p >= 0.5).astype("int8")
    df["round"] = model.labeled_iter_.astype("int8")  # 0 = seed, -1 = never confident

    out.mkdir(parents=True, exist_ok=True)
    df.to_parquet(out / "labels.parquet", index=False)
    month = df.created_at.dt.tz_localize(None).dt.to_period("M").rename("month")
    df.groupby([month, "label"]).size().rename("count").to_csv(out / "monthly.csv")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
