# Gupta, Sahu, Espy-Wilson and Narayanan 2018: manifold regularisation and pre-training with few labels.
#
#   sentimill study gupta18 sentiment140.parquet --out DIR \
#       --set study.sentences=uci/ --set study.reviews=movie-reviews.parquet --set study.outside=enwiki.xml.bz2
kind: gupta18

transfer:
  hidden: [16, 64]
  gamma_a: [0.04, 0.4, 1.2]
  gamma_i: [0, 0.1, 1, 10]
  doc2vec:
    texts: 300000

study:
  posts: 20000
  labels: [16, 32, 64, 128, 256, 512, 1024]
  draws: 5
