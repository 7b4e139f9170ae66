# `make companions STUDY=genes` runs this, on simulated data or on DATA.
# `publish` declares no outputs: if it did, a plain `dvc repro` would come here and need the data.

stages:
  input:
    foreach: &sources [simulated, real]
    do:
      desc: Hash the data
      wdir: &root ../../..
      cmd: python -m ennui.stage companion genes input ${item}
      always_changed: true
      outs:
        - results/companions/genes/${item}/input: &plain {cache: false}

  infer:
    foreach: *sources
    do:
      desc: Search for networks, and score them
      wdir: *root
      cmd: python -m ennui.stage companion genes infer ${item}
      deps:
        - results/companions/genes/${item}/input
        - src/stage.py
        - src/ennui/core
        - src/ennui/data
        - src/ennui/evaluation
        - src/ennui/companions/shared
        - src/ennui/companions/genes
        - src/ennui/stages/companion.py
      params:
        - notebooks/companions/genes/params.yaml:
            - seed
            - most_genes
            - most_parents
            - runs
            - bchc
            - metropolis
            - shown
            - folds
      outs:
        - results/companions/genes/${item}/infer: *plain

  publish:
    foreach: *sources
    do:
      desc: Copy the aggregates to reports/genes/, and stamp them
      wdir: *root
      cmd: python -m ennui.stage companion genes publish ${item}
      always_changed: true
      deps:
        - results/companions/genes/${item}/infer

  chapters:
    desc: Draw a chapter from each source's published aggregates
    wdir: *root
    cmd: python -m ennui.stage companion_chapters genes
    deps:
      - notebooks/companions/genes/genes.ipynb
      - reports/genes
      - src/stage.py
      - src/ennui/core
      - src/ennui/report/companions/genes.py
      - src/ennui/report/companions/chapter.py
      - src/ennui/report/page
      - src/ennui/stages/chapter.py
      - src/ennui/stages/companion_chapters.py
    outs:
      - reports/chapters/genes: &kept {cache: false, persist: true}
      - reports/figures/genes: *kept
      - reports/tables/genes: *kept
