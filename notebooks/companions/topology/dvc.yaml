# `make companions STUDY=topology` runs this, on simulated data or on DATA.
# `publish` declares no outputs: if it did, a plain `dvc repro` would come here and need the data.

stages:
  input:
    foreach: &sources [simulated, real]
    do:
      desc: Hash the data
      wdir: &root ../../..
      cmd: python -m ennui.stage companion topology input ${item}
      always_changed: true
      outs:
        - results/companions/topology/${item}/input: &plain {cache: false}

  features:
    foreach: *sources
    do:
      desc: Describe each clip and each track
      wdir: *root
      cmd: python -m ennui.stage companion topology features ${item}
      deps:
        - results/companions/topology/${item}/input
        - src/stage.py
        - src/ennui/core
        - src/ennui/data
        - src/ennui/evaluation
        - src/ennui/companions/shared
        - src/ennui/companions/topology/__init__.py
        - src/ennui/companions/topology/acoustic.py
        - src/ennui/companions/topology/audio.py
        - src/ennui/companions/topology/diagrams.py
        - src/ennui/companions/topology/features.py
        - src/ennui/companions/topology/ravdess.py
        - src/ennui/companions/topology/settings.py
        - src/ennui/companions/topology/simulate.py
        - src/ennui/companions/topology/video.py
        - src/ennui/stages/companion.py
      params:
        - notebooks/companions/topology/params.yaml:
            - seed
            - audio
            - video
      outs:
        - results/companions/topology/${item}/features: *plain

  distances:
    foreach: *sources
    do:
      desc: The bottleneck distance of every pair of clips
      wdir: *root
      cmd: python -m ennui.stage companion topology distances ${item}
      deps:
        - results/companions/topology/${item}/features
        - src/stage.py
        - src/ennui/core
        - src/ennui/data
        - src/ennui/evaluation
        - src/ennui/companions/shared
        - src/ennui/companions/topology/__init__.py
        - src/ennui/companions/topology/diagrams.py
        - src/ennui/companions/topology/distances.py
        - src/ennui/companions/topology/settings.py
        - src/ennui/stages/companion.py
      params:
        - notebooks/companions/topology/params.yaml:
            - bottleneck
      outs:
        - results/companions/topology/${item}/distances: *plain

  compare:
    foreach: *sources
    do:
      desc: Fit and score every model
      wdir: *root
      cmd: python -m ennui.stage companion topology compare ${item}
      deps:
        - results/companions/topology/${item}/features
        - results/companions/topology/${item}/distances
        - src/stage.py
        - src/ennui/core
        - src/ennui/data
        - src/ennui/evaluation
        - src/ennui/models/__init__.py
        - src/ennui/models/shared
        - src/ennui/companions/shared
        - src/ennui/companions/topology/__init__.py
        - src/ennui/companions/topology/compare.py
        - src/ennui/companions/topology/models.py
        - src/ennui/companions/topology/settings.py
        - src/ennui/stages/companion.py
      params:
        - notebooks/companions/topology/params.yaml:
            - seed
            - grids
            - folds.${item}
      outs:
        - results/companions/topology/${item}/compare: *plain

  released:
    foreach: *sources
    do:
      desc: Audit the thesis's released matrices
      wdir: *root
      cmd: python -m ennui.stage companion topology released ${item}
      deps:
        - results/companions/topology/${item}/input
        - src/stage.py
        - src/ennui/core
        - src/ennui/data
        - src/ennui/evaluation
        - src/ennui/models/__init__.py
        - src/ennui/models/shared
        - src/ennui/companions/shared
        - src/ennui/companions/topology/__init__.py
        - src/ennui/companions/topology/models.py
        - src/ennui/companions/topology/released.py
        - src/ennui/companions/topology/settings.py
        - src/ennui/stages/companion.py
      params:
        - notebooks/companions/topology/params.yaml:
            - seed
            - folds.${item}
      outs:
        - results/companions/topology/${item}/released: *plain

  publish:
    foreach: *sources
    do:
      desc: Copy the aggregates to reports/topology/, and stamp them
      wdir: *root
      cmd: python -m ennui.stage companion topology publish ${item}
      always_changed: true
      deps:
        - results/companions/topology/${item}/features
        - results/companions/topology/${item}/distances
        - results/companions/topology/${item}/compare
        - results/companions/topology/${item}/released

  chapters:
    desc: Draw a chapter from each source's published aggregates
    wdir: *root
    cmd: python -m ennui.stage companion_chapters topology
    deps:
      - notebooks/companions/topology/topology.ipynb
      - notebooks/companions/topology/published.csv
      - reports/topology
      - src/stage.py
      - src/ennui/core
      - src/ennui/data/table.py
      - src/ennui/report/companions/topology.py
      - src/ennui/report/companions/chapter.py
      - src/ennui/report/page
      - src/ennui/stages/chapter.py
      - src/ennui/stages/companion_chapters.py
    outs:
      - reports/chapters/topology: &kept {cache: false, persist: true}
      - reports/figures/topology: *kept
      - reports/tables/topology: *kept
