# `make companions STUDY=anxiety` runs this, on simulated data or on DATA.
# `publish` declares no outputs: if it did, a plain `dvc repro` would come here and need the data.

stages:
  input:
    foreach: &sources [simulated, real]
    do:
      desc: Hash the data
      wdir: &root ../../..
      cmd: python -m ennui.stage companion anxiety input ${item}
      always_changed: true
      outs:
        - results/companions/anxiety/${item}/input: &plain {cache: false}

  compare:
    foreach: *sources
    do:
      desc: Compute the markers, and compare the groups
      wdir: *root
      cmd: python -m ennui.stage companion anxiety compare ${item}
      deps:
        - results/companions/anxiety/${item}/input
        - src/stage.py
        - src/ennui/core
        - src/ennui/data
        - src/ennui/evaluation
        - src/ennui/phone
        - src/ennui/models/__init__.py
        - src/ennui/models/shared
        - src/ennui/companions/shared
        - src/ennui/companions/anxiety
        - src/ennui/stages/companion.py
      params:
        - notebooks/companions/anxiety/params.yaml:
            - seed
            - timezone
            - periods
            - dynamics
            - thresholds
            - permutations
            - folds
            - simulation
      outs:
        - results/companions/anxiety/${item}/compare: *plain

  chance:
    foreach: *sources
    do:
      desc: Repeat the whole simulated study, with and without an effect
      wdir: *root
      cmd: python -m ennui.stage companion anxiety chance ${item}
      deps:
        - results/companions/anxiety/${item}/input
        - src/stage.py
        - src/ennui/core
        - src/ennui/data
        - src/ennui/evaluation
        - src/ennui/phone
        - src/ennui/companions/shared
        - src/ennui/companions/anxiety
        - src/ennui/stages/companion.py
      params:
        - notebooks/companions/anxiety/params.yaml:
            - seed
            - periods
            - dynamics
            - thresholds
            - permutations
            - simulation
            - repeats
      outs:
        - results/companions/anxiety/${item}/chance: *plain

  publish:
    foreach: *sources
    do:
      desc: Copy the aggregates to reports/anxiety/, and stamp them
      wdir: *root
      cmd: python -m ennui.stage companion anxiety publish ${item}
      always_changed: true
      deps:
        - results/companions/anxiety/${item}/compare
        - results/companions/anxiety/${item}/chance

  chapters:
    desc: Draw a chapter from each source's published aggregates
    wdir: *root
    cmd: python -m ennui.stage companion_chapters anxiety
    deps:
      - notebooks/companions/anxiety/anxiety.ipynb
      - notebooks/companions/anxiety/published.csv
      - reports/anxiety
      - src/stage.py
      - src/ennui/core
      - src/ennui/data/table.py
      - src/ennui/report/companions/anxiety.py
      - src/ennui/report/companions/chapter.py
      - src/ennui/report/page
      - src/ennui/stages/chapter.py
      - src/ennui/stages/companion_chapters.py
    outs:
      - reports/chapters/anxiety: &kept {cache: false, persist: true}
      - reports/figures/anxiety: *kept
      - reports/tables/anxiety: *kept
