# The stream experiments of Iosifidis and Ntoutsi, KDD 2017: Figures 8-12.
# Copy this file for a sweep of your own. Any section of the settings may stand beside `study`.
kind: kdd17-stream
config: paper
seeds:
  holdout: 0  # the next month is the test, and the paper chooses no round
study:
  months: 24
  histories: [none, all, 3]
  methods: [self-learning, co-training]
  evaluations: [prequential, holdout]
  folds: 10
  beside: default
