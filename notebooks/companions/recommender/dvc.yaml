# `make companions STUDY=recommender` runs this, on simulated data or on DATA.
# `publish` declares no outputs: if it did, a plain `dvc repro` would come here and need the data.

stages:
  input:
    foreach: &sources [simulated, real]
    do:
      desc: Hash the data
      wdir: &root ../../..
      cmd: python -m ennui.stage companion recommender input ${item}
      always_changed: true
      outs:
        - results/companions/recommender/${item}/input: &plain {cache: false}

  evaluate:
    foreach: *sources
    do:
      desc: Score every ranking on listeners' held-out ratings
      wdir: *root
      cmd: python -m ennui.stage companion recommender evaluate ${item}
      deps:
        - results/companions/recommender/${item}/input
        - src/stage.py
        - src/ennui/core
        - src/ennui/data
        - src/ennui/evaluation
        - src/ennui/models/__init__.py
        - src/ennui/models/shared
        - src/ennui/companions/shared
        - src/ennui/companions/recommender
        - src/ennui/stages/companion.py
      params:
        - notebooks/companions/recommender/params.yaml:
            - seed
            - cut
            - fast_tempo
            - neighbours
            - folds
      outs:
        - results/companions/recommender/${item}/evaluate: *plain

  examples:
    foreach: *sources
    do:
      desc: Work the chapter's tables, and take a recording through to a list
      wdir: *root
      cmd: python -m ennui.stage companion recommender examples ${item}
      deps:
        - results/companions/recommender/${item}/input
        - src/stage.py
        - src/ennui/core
        - src/ennui/data
        - src/ennui/evaluation
        - src/ennui/models/__init__.py
        - src/ennui/models/shared
        - src/ennui/companions/shared
        - src/ennui/companions/recommender
        - src/ennui/stages/companion.py
      params:
        - notebooks/companions/recommender/params.yaml:
            - seed
      outs:
        - results/companions/recommender/${item}/examples: *plain

  publish:
    foreach: *sources
    do:
      desc: Copy the aggregates to reports/recommender/, and stamp them
      wdir: *root
      cmd: python -m ennui.stage companion recommender publish ${item}
      always_changed: true
      deps:
        - results/companions/recommender/${item}/evaluate
        - results/companions/recommender/${item}/examples

  chapters:
    desc: Draw a chapter from each source's published aggregates
    wdir: *root
    cmd: python -m ennui.stage companion_chapters recommender
    deps:
      - notebooks/companions/recommender/recommender.ipynb
      - reports/recommender
      - src/stage.py
      - src/ennui/core
      - src/ennui/report/companions/recommender.py
      - src/ennui/report/companions/chapter.py
      - src/ennui/report/page
      - src/ennui/stages/chapter.py
      - src/ennui/stages/companion_chapters.py
    outs:
      - reports/chapters/recommender: &kept {cache: false, persist: true}
      - reports/figures/recommender: *kept
      - reports/tables/recommender: *kept
