# `make companions STUDY=fdcn` runs this, on simulated data or on DATA.
# `publish` declares no outputs: if it did, a plain `dvc repro` would come here and need the data.

stages:
  input:
    foreach: &sources [simulated, real]
    do:
      desc: Hash the data
      wdir: &root ../../..
      cmd: python -m ennui.stage companion fdcn input ${item}
      always_changed: true
      outs:
        - results/companions/fdcn/${item}/input: &plain {cache: false}

  changes:
    foreach: *sources
    do:
      desc: Map moods to states, and difference the windows
      wdir: *root
      cmd: python -m ennui.stage companion fdcn changes ${item}
      deps:
        - results/companions/fdcn/${item}/input
        - src/stage.py
        - src/ennui/core
        - src/ennui/data
        - src/ennui/evaluation
        - src/ennui/companions/shared
        - src/ennui/companions/fdcn/__init__.py
        - src/ennui/companions/fdcn/changes.py
        - src/ennui/companions/fdcn/settings.py
        - src/ennui/companions/fdcn/simulate.py
        - src/ennui/companions/fdcn/states.py
        - src/ennui/stages/companion.py
      params:
        - notebooks/companions/fdcn/params.yaml:
            - seed
            - stand_ins
            - windows
      outs:
        - results/companions/fdcn/${item}/changes: *plain

  compare:
    foreach: *sources
    do:
      desc: Fit and score every model
      wdir: *root
      cmd: python -m ennui.stage companion fdcn compare ${item}
      deps:
        - results/companions/fdcn/${item}/changes
        - src/stage.py
        - src/ennui/core
        - src/ennui/data
        - src/ennui/evaluation
        - src/ennui/models/__init__.py
        - src/ennui/models/shared
        - src/ennui/companions/shared
        - src/ennui/companions/fdcn
        - src/ennui/stages/companion.py
      params:
        - notebooks/companions/fdcn/params.yaml:
            - seed
            - windows.flags
            - network
            - grids
            - folds.${item}
      outs:
        - results/companions/fdcn/${item}/compare: *plain

  publish:
    foreach: *sources
    do:
      desc: Copy the aggregates to reports/fdcn/, and stamp them
      wdir: *root
      cmd: python -m ennui.stage companion fdcn publish ${item}
      always_changed: true
      deps:
        - results/companions/fdcn/${item}/changes
        - results/companions/fdcn/${item}/compare

  chapters:
    desc: Draw a chapter from each source's published aggregates
    wdir: *root
    cmd: python -m ennui.stage companion_chapters fdcn
    deps:
      - notebooks/companions/fdcn/fdcn.ipynb
      - reports/fdcn
      - src/stage.py
      - src/ennui/core
      - src/ennui/data/table.py
      - src/ennui/report/companions/fdcn.py
      - src/ennui/report/companions/chapter.py
      - src/ennui/report/page
      - src/ennui/stages/chapter.py
      - src/ennui/stages/companion_chapters.py
    outs:
      - reports/chapters/fdcn: &kept {cache: false, persist: true}
      - reports/figures/fdcn: *kept
      - reports/tables/fdcn: *kept
