# Every setting of the study. After a change, `dvc repro` reruns only the stages that read it.

subject: boredom  # what the rating measures, as the reports should call it
credit: ""        # who made the data; printed on every chapter
seed: 0
jobs: 0           # worker processes; 0 means one for each core. Scores do not depend on it.

# The options of `ennui check` and `ennui run`; docs/studies.md says more. Most are for a table.
data:
  reader: boredomapp  # boredomapp, table or extrasensory
  path: data/boredomapp.json
  person:             # the column of ids
  rating:             # the column of ratings; for extrasensory, the mood
  time:               # the column of times, if there is one
  date:               # the column of dates, if `time` has only the time of day
  timezone:           # the people's clock, such as Asia/Seoul, for Unix and UTC times
  date_order:         # dmy, mdy or ymd, if the dates do not show it
  scale: [0, 100]     # the lowest and the highest possible rating
  positive:           # of two answers, the one to detect
  order: []           # worded answers, from the lowest up
  item:               # with a row for each item: COLUMN=ITEM
  wide: false         # whether there is a column for each occasion
  features: []        # the only columns to use, as patterns such as "gps_*"
  drop: []            # columns to leave out, as patterns such as "ema_*"
  fill_down: []       # columns whose empty cells repeat the value above
  sentinels: [-999]   # numbers that mean "missing" in every column
  missing: []         # words that do, or COLUMN=VALUE
  keep: []            # real values that look like gaps, or COLUMN=VALUE
  id_case:            # keep or ignore, if ids differ only in letter case
  copies:             # keep or drop, for rows that equal an earlier one
  decimal:            # "." or ",", if the file does not show it
  sheet:              # a workbook's sheet, if several have these columns
  encoding:           # such as cp1250, if the detected one is wrong

# The options of `ennui evaluate`, whose verdict leads the book. Features are given as patterns.
verdict:
  groups: {}      # judged alone and left out, as in {location: ["gps_*", place]}
  rivals: []      # features that need no sensor, and so join the clock
  regressors: {}  # your own, written like a classifier under `models`; only the verdict fits them

threshold: 50  # a rating at or above this is positive

# The budget: quick, standard or thesis.
profile: standard
profiles:
  quick:
    folds: {rows: 3, outer: 2, inner: 2}
    search: {population: 4, generations: 2, distinct: 0}
    quadratic_rows: 300
    targets: {folds: 2, kernel: [rbf, poly, linear], degree: [2], C: [1], gamma: [0.1, scale]}
    imputation: {candidates: 1, total_candidates: 10, rows: 200, columns: 20}
    selection: {candidates: 2, rounds: 60}
  standard:
    folds: &folds
      rows: 10  # folds of rows, for the thesis protocols
      outer: 5  # folds of held-out people
      inner: 3  # folds of people inside each training set
      gap_hours: 6  # between a known person's last training answer and their first test answer
    search:
      population: 22
      generations: 3
      distinct: 40  # random newcomers join the last generation until this many models are tried
      immigrants: 0  # the share of each generation's children that random newcomers replace
    # Models that hold all pairs of rows train on a sample of this size.
    # k-NN gets ten times as many, and the other models a hundred times.
    quadratic_rows: 2000
    targets: &grid
      folds: 5
      kernel: [rbf, sigmoid, poly, linear]
      degree: [1, 2, 3, 4, 5, 6, 7]
      C: [0.001, 0.01, 0.1, 1]
      gamma: [0.001, 0.01, 0.1, 1, scale, auto]
    imputation:
      candidates: 8         # settings tried for each regressor of each column...
      total_candidates: 80  # ...or fewer, so that all columns together stay within this
      rows: 600             # a regressor learns from a sample of this size
      columns: 200          # past this many incomplete columns, the fullest get their median
    selection:
      candidates: 4  # XGBoost settings tried in each fold
      rounds: 400    # the most boosting rounds
  thesis:
    folds: *folds
    search: {population: 70, generations: 50, distinct: 0}
    quadratic_rows: 2000
    targets: *grid
    imputation: {candidates: 30, total_candidates: 300, rows: 2000, columns: 200}
    selection: {candidates: 10, rounds: 2000}

mutation:
  rate: 0.15
  per: child  # or generation: with this chance, one child of the generation mutates

shuffle: true  # false makes the thesis protocol search on folds in file order

approaches:
  missing_code: -999  # approach 1 writes this for a missing value before scaling
  fence: 3            # approaches 2 and 3 clip values this many interquartile ranges out
  importance: 1       # approach 3 keeps features with this multiple of the mean importance

# The families to search, each with the settings that the search leaves alone.
models:
  logistic: {}
  naive_bayes: {}
  knn: {}
  svm: {max_iter: 30000}
  tree: {}
  forest: {}
  kmeans: {}
  agglomerative: {}
  birch: {}
  spectral: {}
  label_propagation: {hidden: 0.3}
  label_spreading: {hidden: 0.3}
  ann: {epochs: 10, batch_size: 8}
  # The challengers, which are not in the thesis.
  gradient_boosting: {}
  person_intercepts: {}
  stepwise: {}
  own_baseline: {}

# These are searched afterwards, around the best of the models above that takes row weights.
boosters:
  adaboost: {}

# Your own chapters: `sleep` runs notebooks/sleep.ipynb, and adds it to the book.
extra_chapters: []

# The network that is exported for a phone, and the nudges that it gives.
deployment:
  # Features that a phone cannot know before the person answers. The network goes without them.
  after_answer: [time_difference, second_day_of_*, second_hour, second_minute, second_battery_level,
    battery_spent, answered_at*, answer*time*, respon*time*, reaction*time*, submit*, "*latency*"]
  epochs: 10
  batch_size: 8
  daily_cap: 3          # nudges for one person in a day
  quiet_hours: [22, 8]  # no nudge from the first local hour until the second
