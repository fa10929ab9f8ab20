# Every setting, at its default. Copy what you want to change into a file of your own.
read:
  # The column or dotted JSON field with the text; found by name if unset.
  text_column: null
  # The column with the id; found by name if unset. `none` numbers the rows.
  id_column: null
  # The column with the time; found by name if unset. `none` reads no times.
  time_column: null
  # The encoding of text files; detected if unset. `mixed` is UTF-8 with Windows-1252 parts.
  encoding: null
  # How to read 03/02/2022; if unset, each file must settle it with a day above 12.
  date_order: null
  # Stop at the first unreadable record.
  strict: false
  # Stop above this share of unreadable records, if there are more than 3.
  max_unreadable: 0.05
  # About how many bytes of posts one task reads.
  split_bytes: 33554432
  # The largest row or JSON record.
  max_record_bytes: 67108864
  # How many times its size a compressed file may unpack to, beyond 256 MiB.
  max_expansion: 250
  # The most distinct months in the input.
  max_months: 1200
posts:
  # Where the input has a language field, other languages are skipped. `[]` keeps them all.
  languages: ["en"]
  # `predict` labels retweets but does not learn from them.
  retweets: "predict"
  # The same for posts left with under `min_words` words.
  short: "predict"
  # Cleaning step 9: a post with fewer words is short.
  min_words: 4
text:
  # Step 1: slang becomes plain words.
  expand_slang: true
  # Step 2: links and mentions go.
  drop_links: true
  # Step 3: negated words become `not_word` or an antonym.
  negation: true
  # 0: a negator merges with the next verb or adjective, as in the paper. N: it stays, and up to N words before the next punctuation become `not_word`.
  negation_scope: 3
  # Step 4: punctuation, digits and `#` go, and repeated letters are cut to two.
  drop_punctuation: true
  # `!` and `?` survive step 4 as words.
  keep_marks: true
  # Step 5: non-ASCII characters go. Markers go regardless.
  drop_non_ascii: true
  # Emoji that are not markers survive step 5 as words.
  keep_symbols: false
  # Step 6: stop words go.
  drop_stop_words: false
  # Step 7: Porter stemming.
  stem: true
  # Emoji are markers, as emoticons are.
  emoji_markers: true
  # Count the SpecialF features of each post.
  special: false
  # Parts of speech for the SentiWordNet score: each word's likeliest, or, for seed candidates, from NLTK's perceptron tagger, whose data must be installed.
  tagging: "table"
  valence:
    # Words that a negator reaches, up to punctuation.
    scope: 3
    # Multiplies a negated positive word.
    negated_positive: -0.7
    # Multiplies a negated negative word.
    negated_negative: -0.2
    # Multiplies all that comes before a `but`.
    before_but: 0.5
  tables:
    # Slang: word, plain words.
    slang: "default"
    # Emoticon, positive or negative. `paper` is shipped too.
    emoticons: "default"
    # Emoji, positive or negative.
    emoji: "default"
    # Words that negate, one a line.
    negators: "default"
    # Words that may stand between a negator and its word.
    fillers: "default"
    # Adjective, its antonym.
    antonyms: "default"
    # Stop words, one a line.
    stop_words: "default"
    # Word, its tags as letters, likeliest first.
    parts_of_speech: "default"
    # Word, tag (n, v, a or r), score.
    sentiwordnet: "default"
    # Word or pair of words, valence. `vader` is shipped too.
    lexicon: "default"
    # Hashtag, positive or negative, for SpecialF. By default the lexicon decides.
    hashtags: "default"
features:
  # Cleaning step 8: rarer words go. `null` grows it with the corpus, from 1 to 10.
  min_count: null
  # Hash buckets for words.
  unigram_buckets: 4194304
  # Hash buckets for pairs of words.
  bigram_buckets: 1048576
seeds:
  # A marker makes a seed only if SentiWordNet agrees.
  agreement: false
  # Where a class has under 100 seeds, posts with a clear lexicon score are seeds too.
  lexicon: true
  # Use seeds beside given labels. `false` puts given labels in their place.
  beside_given: true
  # The class of each spelling of a given label; `null` leaves a spelling out.
  label_map: {}
  # Use this share of `--label-column`; the other posts join the pool.
  label_share: 1.0
  # You vouch that the posts with given labels were drawn at random, so they correct the shares.
  random_sample: false
  # The share of seeds held out: half to choose a model, half to report on.
  holdout: 0.2
learning:
  # `best` runs both, reports both, and labels with the better.
  method: "best"
  # The confidence at which a post gets a label.
  threshold: 0.9
  # At most this many rounds.
  rounds: 5
  # The same for co-training; `null` is `rounds`.
  co_training_rounds: null
  # The view that co-training pairs with unigrams.
  second_view: "bigram"
  # How much bigrams count beside unigrams in self-learning; 0 leaves them out.
  bigram_weight: 0.5
  # `corpus` evens out the classes, starts from the lexicon and drops faint weights.
  smoothing: "corpus"
  # Equally likely classes, or their shares of the training set.
  priors: "equal"
  # Judge the whole pool afresh each round. With `false` a post joins for good.
  relabel: true
  # Label with the best round on held-out labels, or with the last.
  keep: "best"
  # Use the lexicon in rounds, and end with a head. `false` is Naive Bayes alone.
  head: true
  # Three classes even without neutral given labels.
  neutral: false
  # Decides every split and draw.
  random_seed: 0
stream:
  # A month's model learns from that month alone, from all so far, or from the last N.
  history: 3
  # `prequential`: all of a month's labels test, then train. `holdout`: each does only one.
  evaluation: "prequential"
  # The share of seeds and given labels that `holdout` keeps for testing.
  test_share: 0.3
transfer:
  encoder:
    # A Hugging Face id or folder with an ONNX file, or a doc2vec folder.
    name: "Xenova/all-MiniLM-L6-v2"
    # Use the model's 8-bit file where it has one.
    int8: true
    # A longer text is encoded from its start and its end, half each.
    max_tokens: 256
    # How tokens' vectors become one: `auto` follows the model's files, else the mean.
    pooling: "auto"
  doc2vec:
    # The length of a vector.
    dimensions: 100
    # Passes over the corpus.
    epochs: 10
    # Words seen less often are left out.
    min_count: 5
    # Passes over a new text to find its vector.
    inference_epochs: 20
    # Train on a random sample of this many texts; null: all.
    texts: null
  # Hidden sizes to try. Without tuning, each list's first value is used.
  hidden: [32, 64]
  # Values of γA to try, times the square root of the labels.
  gamma_a: [0.7, 0.2, 2.0]
  # Values of γI to try, times labels times neighbours.
  gamma_i: [0.1, 0.0, 1.0]
  # Unlabelled neighbours of each labelled post.
  neighbours: 5
  # With fewer labels than this, a development set is too small to tune on.
  tune_from: 300
  # Give the network the fast model's scores beside the vector.
  scores: true
  # Unlabelled posts drawn to find neighbours among.
  pool_posts: 10000
  # Posts drawn from the pre-training corpus.
  pretrain_posts: 20000
  # Label only this many posts with the network, and teach the fast model from them.
  teach: null
  # A folder in which runs share their vectors; `null` keeps them in the run.
  cache: null
cluster:
  # The certificate authority's file, for a tls:// scheduler.
  tls_ca: null
  # This client's certificate file.
  tls_cert: null
  # This client's key file, unless the certificate holds it.
  tls_key: null
  # How long to try to reach a scheduler.
  connect_seconds: 10
  # How long to wait for a scheduler's first worker.
  worker_seconds: 600
  # The local dashboard's port. A free one is used if it is 0 or busy.
  dashboard_port: 8787
  # An HTML file in which to save Dask's performance report.
  performance_report: null
