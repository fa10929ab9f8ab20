# Iosifidis and Ntoutsi, "Large Scale Sentiment Learning with Limited Labels", KDD 2017, to the letter.
# On real posts this recipe calls nearly everything positive: see docs/methods.md.
posts:
  retweets: skip
  short: skip
  min_words: 4
text:
  negation_scope: 0
  keep_marks: false
  keep_symbols: false
  drop_stop_words: true
  emoji_markers: false
  tables: {emoticons: paper}
features:
  min_count: 10
  unigram_buckets: 1500000
  bigram_buckets: 3500000
seeds:
  agreement: true
  lexicon: false
  beside_given: false
learning:
  threshold: 0.9
  rounds: 5
  co_training_rounds: 4
  bigram_weight: 0
  smoothing: add-one
  priors: data
  relabel: false
  keep: last
  head: false
