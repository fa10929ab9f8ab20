"""Self-learning tweet labels with PySpark MLlib, the paper's stack (no stemming).
Usage: peer_spark.py INPUT.parquet OUT_DIR"""

import os
import sys
from pathlib import Path

from pyspark.ml.classification import NaiveBayes
from pyspark.ml.feature import HashingTF, RegexTokenizer, StopWordsRemover
from pyspark.ml.functions import vector_to_array
from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS  # same list as the other peers

POSITIVE = r"[:;]-?\)|=\)|:-?D|&lt;3|[😀😁😂😃😄😊😍😘❤💕👍]"
NEGATIVE = r":['-]?\(|=\(|&lt;/3|[😢😭😞😔😡😠💔👎☹]"
NOISE = r"https?://\S+|@[a-z0-9_]+|&[a-z]+;"
FEATURES, ROUNDS, CONFIDENCE = 2**18, 5, 0.9


def score(model, df):
    p = vector_to_array("probability")[1].alias("p_positive")
    return model.setRawPredictionCol("").setPredictionCol("").transform(df).select(*df.columns, p)


def main(spark, source, out):
    text, p = F.col("text"), F.col("p_positive")
    pos, neg, guess = text.rlike(POSITIVE), text.rlike(NEGATIVE), (p >= 0.5).cast("int")
    df = (
        spark.read.parquet(source)
        .where(~text.startswith("RT @"))
        .select(
            "id",
            "created_at",
            F.when(pos != neg, pos.cast("int")).alias("label"),
            F.regexp_replace(F.lower(text), NOISE, " ").alias("clean"),
        )
    )
    for stage in (
        RegexTokenizer(inputCol="clean", outputCol="tokens", pattern="[a-z]{2,}", gaps=False, toLowercase=False),
        StopWordsRemover(
            inputCol="tokens", outputCol="words", caseSensitive=True, stopWords=sorted(ENGLISH_STOP_WORDS)
        ),
        HashingTF(inputCol="words", outputCol="features", numFeatures=FEATURES),
    ):
        df = stage.transform(df)
    # localCheckpoint caches the rows and cuts the plan, which would double every round.
    df = df.select("id", "created_at", "label", "features").localCheckpoint()

    known = df.where("label is not null").withColumn("round", F.lit(0))  # 0 = seed
    rest = df.where("label is null").withColumn("round", F.lit(-1))  # -1 = never confident
    for step in range(1, ROUNDS + 1):
        scored = score(NaiveBayes().fit(known), rest).localCheckpoint()
        sure = F.greatest(p, 1 - p) >= CONFIDENCE
        new = scored.where(sure).withColumns({"label": guess, "round": F.lit(step)})
        known = known.unionByName(new.drop("p_positive"))
        rest = scored.where(~sure).drop("p_positive")

    labels = score(NaiveBayes().fit(known), known.unionByName(rest)).drop("features")
    path = str(out / "labels.parquet")
    labels.withColumn("label", F.coalesce("label", guess)).write.parquet(path, mode="overwrite")
    month = F.date_format("created_at", "yyyy-MM").alias("month")
    counts = sorted(spark.read.parquet(path).groupBy(month, "label").count().collect())
    rows = "".join(f"{m},{label},{n}\n" for m, label, n in counts)
    (out / "monthly.csv").write_text("month,label,count\n" + rows)


if __name__ == "__main__":
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    with (
        SparkSession.builder.master("local[2]")
        .config(
            map={
                "spark.driver.host": "127.0.0.1",
                "spark.driver.bindAddress": "127.0.0.1",
                "spark.driver.memory": "4g",
                "spark.driver.extraJavaOptions": "-XX:+UseParallelGC",
                "spark.ui.enabled": "false",
                "spark.ui.showConsoleProgress": "false",
                "spark.sql.shuffle.partitions": "2",
                "spark.sql.session.timeZone": "UTC",
                "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
            }
        )
        .getOrCreate() as session
    ):
        main(session, sys.argv[1], Path(sys.argv[2]))
