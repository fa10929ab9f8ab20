# The batch experiments of Iosifidis and Ntoutsi, KDD 2017: Figures 1-7 and Tables 1-7.
# Copy this file for a sweep of your own. Any section of the settings may stand beside `study`.
kind: kdd17-batch
config: paper
study:
  folds: 10
  thresholds: [0.65, 0.70, 0.75, 0.80, 0.85, 0.90, 0.95, 1.00]
  learners: [self-learning, co-training, co-training-special]
  retweets: true
  prediction_shares: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]
  seed_shares: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]
  pool_share: 0.1
  beside: default
