# Fitting stages write tables to results/. Chapters read them and write to reports/.
# Nothing is cached or pushed: `dvc repro` in a fresh clone computes it all.
# Outputs in reports/ persist, and ennui clears them: it spares a user's files.

stages:
  code:
    desc: A fingerprint of the code that each stage imports, on which that stage depends
    cmd: python -m ennui.stage code
    deps: [src/ennui, notebooks, requirements.txt]
    params: [models, boosters]
    outs:
      - results/code: &plain {cache: false}

  table:
    desc: Read and clean the input
    cmd: python -m ennui.stage table
    deps:
      - results/code/table
      - ${data.path}
    params: [data]
    outs:
      - results/table: *plain

  folds:
    desc: Give every row its class and its folds
    cmd: python -m ennui.stage folds
    deps:
      - results/code/folds
      - results/table
    params:
      - seed
      - threshold
      - profiles.${profile}.folds
    outs:
      - results/folds.parquet: *plain

  targets:
    desc: The SVM grid under four binnings of the rating
    cmd: python -m ennui.stage targets
    deps:
      - results/code/targets
      - results/table
    params:
      - seed
      - approaches.missing_code
      - profiles.${profile}.targets
      - profiles.${profile}.quadratic_rows
    outs:
      - results/targets: *plain

  approach1:
    desc: Scale, with the missing code left in
    cmd: python -m ennui.stage approach1
    deps:
      - results/code/approach1
      - results/table
      - results/folds.parquet
    params: [approaches.missing_code]
    outs:
      - results/approaches/1: *plain

  approach2:
    desc: Clip outliers, predict missing values and scale
    cmd: python -m ennui.stage approach2
    deps:
      - results/code/approach2
      - results/table
      - results/folds.parquet
    params:
      - seed
      - approaches.fence
      - profiles.${profile}.imputation
    outs:
      - results/approaches/2: *plain

  approach3:
    desc: Keep the features that XGBoost finds important
    cmd: python -m ennui.stage approach3
    deps:
      - results/code/approach3
      - results/approaches/2
      - results/folds.parquet
    params:
      - seed
      - shuffle
      - approaches.importance
      - profiles.${profile}.selection
    outs:
      - results/approaches/3: *plain

  search:
    foreach: ${models}
    do:
      desc: The genetic search of one family
      cmd: python -m ennui.stage search ${key}
      deps:
        - results/code/search-${key}
        - results/approaches
        - results/folds.parquet
        - results/table
      params:
        - seed
        - shuffle
        - mutation
        - models.${key}
        - profiles.${profile}.search
        - profiles.${profile}.quadratic_rows
      outs:
        - results/models/${key}: *plain

  bases:
    desc: The model to boost in each approach and scope
    cmd: python -m ennui.stage bases
    deps:
      - results/code/bases
      - results/models
    params: [models]
    outs:
      - results/boosters/bases.json: *plain

  boost:
    foreach: ${boosters}
    do:
      desc: The genetic search of a family that boosts another
      cmd: python -m ennui.stage search ${key}
      deps:
        - results/code/search-${key}
        - results/approaches
        - results/boosters/bases.json
        - results/folds.parquet
        - results/table
      params:
        - seed
        - shuffle
        - mutation
        - boosters.${key}
        - profiles.${profile}.search
        - profiles.${profile}.quadratic_rows
      outs:
        - results/boosters/${key}: *plain

  scores:
    desc: Select a model, and score everything with the baselines
    cmd: python -m ennui.stage scores
    deps:
      - results/code/scores
      - results/boosters
      - results/folds.parquet
      - results/models
      - results/table/about.json
    params: [shuffle, models, boosters]
    outs:
      - results/selection: *plain
      - reports/scores.csv: &kept {cache: false, persist: true}
      - reports/auc.csv: *kept
      - reports/metrics.json: *kept

  evidence:
    desc: The audit's checks, refits and tests
    cmd: python -m ennui.stage audit
    deps:
      - results/code/audit
      - reports/scores.csv
      - results/approaches
      - results/boosters
      - results/folds.parquet
      - results/models
      - results/selection
      - results/table
    params:
      - seed
      - shuffle
      - approaches
      - models
      - boosters
      - profiles.${profile}.folds
      - profiles.${profile}.imputation
      - profiles.${profile}.selection
      - profiles.${profile}.quadratic_rows
    outs:
      - results/audit: *plain

  export:
    desc: Tune, score and convert the network for a phone
    cmd: python -m ennui.stage export
    deps:
      - results/code/export
      - results/folds.parquet
      - results/table
    params:
      - seed
      - mutation
      - deployment.after_answer
      - deployment.epochs
      - deployment.batch_size
      - profiles.${profile}.search
      - profiles.${profile}.quadratic_rows
    outs:
      - results/export: *plain

  exploration:
    cmd: python -m ennui.stage chapter notebooks/01_exploration.ipynb exploration
    deps:
      - results/code/chapter-01_exploration
      - notebooks/01_exploration.ipynb
      - results/table
    params:
      - subject
      - credit
      - profile
      - profiles.${profile}.folds
      - profiles.${profile}.search
      - threshold
      - data
    outs:
      - reports/chapters/exploration.ipynb: *kept
      - reports/figures/exploration: *kept
      - reports/tables/exploration: *kept

  preparation:
    cmd: python -m ennui.stage chapter notebooks/02_preparation.ipynb preparation
    deps:
      - results/code/chapter-02_preparation
      - notebooks/02_preparation.ipynb
      - data/published
      - results/table
    params:
      - subject
      - credit
      - profile
      - profiles.${profile}.folds
      - profiles.${profile}.search
      - approaches.missing_code
    outs:
      - reports/chapters/preparation.ipynb: *kept
      - reports/figures/preparation: *kept
      - reports/tables/preparation: *kept

  binnings:
    cmd: python -m ennui.stage chapter notebooks/03_targets.ipynb targets
    deps:
      - results/code/chapter-03_targets
      - notebooks/03_targets.ipynb
      - data/published
      - results/table
      - results/targets
    params:
      - subject
      - credit
      - profile
      - profiles.${profile}.folds
      - profiles.${profile}.search
      - profiles.${profile}.targets
      - profiles.${profile}.quadratic_rows
      - threshold
      - data
    outs:
      - reports/chapters/targets.ipynb: *kept
      - reports/figures/targets: *kept
      - reports/tables/targets: *kept

  approach:
    foreach: [1, 2, 3]
    do:
      cmd: python -m ennui.stage chapter notebooks/04_approach.ipynb approach_${item} approach=${item}
      deps:
        - results/code/chapter-04_approach
        - notebooks/04_approach.ipynb
        - data/published
        - results/approaches/${item}
        - results/table
      params:
        - subject
        - credit
        - profile
        - profiles.${profile}.folds
        - profiles.${profile}.search
        - profiles.${profile}.imputation
        - profiles.${profile}.selection
        - approaches
      outs:
        - reports/chapters/approach_${item}.ipynb: *kept
        - reports/figures/approach_${item}: *kept
        - reports/tables/approach_${item}: *kept

  model:
    foreach: ${models}
    do: &model
      cmd: python -m ennui.stage chapter notebooks/05_model.ipynb ${key} model=${key}
      deps:
        - results/code/chapter-05_model
        - notebooks/05_model.ipynb
        - notebooks/models.yaml
        - data/published
        - reports/scores.csv
        - results/boosters
        - results/folds.parquet
        - results/models
        - results/table/about.json
      params:
        - subject
        - credit
        - profile
        - profiles.${profile}.folds
        - profiles.${profile}.search
        - shuffle
        - boosters
      outs:
        - reports/chapters/${key}.ipynb: *kept
        - reports/figures/${key}: *kept
        - reports/tables/${key}: *kept

  boosted_model:
    foreach: ${boosters}
    do: *model

  comparison:
    cmd: python -m ennui.stage chapter notebooks/06_comparison.ipynb comparison
    deps:
      - results/code/chapter-06_comparison
      - notebooks/06_comparison.ipynb
      - data/published
      - reports/scores.csv
      - reports/thesis_size
      - results/selection
      - results/table/about.json
    params:
      - subject
      - credit
      - profile
      - profiles.${profile}.folds
      - profiles.${profile}.search
      - shuffle
    outs:
      - reports/chapters/comparison.ipynb: *kept
      - reports/figures/comparison: *kept
      - reports/tables/comparison: *kept

  audit:
    cmd: python -m ennui.stage chapter notebooks/07_audit.ipynb audit
    deps:
      - results/code/chapter-07_audit
      - notebooks/07_audit.ipynb
      - reports/scores.csv
      - results/audit
      - results/folds.parquet
      - results/table/about.json
    params:
      - subject
      - credit
      - profile
      - profiles.${profile}.folds
      - profiles.${profile}.search
      - shuffle
    outs:
      - reports/chapters/audit.ipynb: *kept
      - reports/figures/audit: *kept
      - reports/tables/audit: *kept

  deployment:
    cmd: python -m ennui.stage chapter notebooks/08_deployment.ipynb deployment
    deps:
      - results/code/chapter-08_deployment
      - notebooks/08_deployment.ipynb
      - reports/scores.csv
      - results/export
      - results/folds.parquet
      - results/table
    params:
      - subject
      - credit
      - seed
      - profile
      - profiles.${profile}.folds
      - profiles.${profile}.search
      - threshold
      - data
      - deployment.daily_cap
      - deployment.quiet_hours
    outs:
      - reports/chapters/deployment.ipynb: *kept
      - reports/figures/deployment: *kept
      - reports/tables/deployment: *kept
      - reports/model: *kept

  extra:
    foreach: ${extra_chapters}
    do:
      desc: A chapter on results that were computed elsewhere and committed
      cmd: python -m ennui.stage chapter notebooks/${item}/${item}.ipynb ${item}
      deps:
        - results/code/chapter-${item}
        - notebooks/${item}/${item}.ipynb
        - data/published
        - reports/${item}
        - reports/thesis_size
      outs:
        - reports/chapters/${item}.ipynb: *kept
        - reports/figures/${item}: *kept
        - reports/tables/${item}: *kept

  companion:
    foreach: [anxiety, fdcn, genes, recommender, topology]
    do:
      desc: A companion's chapters, from the results that `make companions` stored
      cmd: python -m ennui.stage companion_chapters ${item}
      deps:
        - results/code/chapter-${item}
        - notebooks/companions/${item}
        - reports/${item}
      outs:
        - reports/chapters/${item}: *kept
        - reports/figures/${item}: *kept
        - reports/tables/${item}: *kept

  book:
    desc: Bind the executed notebooks into a site
    cmd: python -m ennui.stage book
    deps:
      - results/code/book
      - reports/chapters
      - reports/scores.csv
      - results/folds.parquet
      - results/table/about.json
    params:
      - subject
      - credit
      - profile
      - profiles.${profile}.folds
      - profiles.${profile}.search
      - shuffle
      - models
      - boosters
      - extra_chapters
    outs:
      - reports/index.html: *kept
      - reports/book: *kept
      - reports/macros.tex: *kept

metrics:
  - reports/metrics.json

plots:
  - reports/auc.csv:
      template: scatter
      title: AUC of every model and approach
      x: thesis
      y: new_people
      x_label: thesis protocol
      y_label: people held out
