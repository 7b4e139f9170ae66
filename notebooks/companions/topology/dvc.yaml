# `make companions STUDY=topology` copies this file and params.yaml to
# results/companions/topology/SOURCE/, and runs DVC there. Before that it writes input/STAGE:
# a hash of the data, and of the code that the stage imports.

stages:
  features:
    desc: Describe each clip and each track
    cmd: python -m ennui.stage companion features
    deps: [input/features]
    params: [seed, audio, video]
    outs:
      - features: {cache: false}

  distances:
    desc: The bottleneck distance of every pair of clips
    cmd: python -m ennui.stage companion distances
    deps: [input/distances, features]
    params: [bottleneck]
    outs:
      - distances: {cache: false}

  compare:
    desc: Fit and score every model
    cmd: python -m ennui.stage companion compare
    deps: [input/compare, features, distances]
    params: [seed, grids, "folds.${source}"]
    outs:
      - compare: {cache: false}

  released:
    desc: Audit the thesis's released matrices
    cmd: python -m ennui.stage companion released
    deps: [input/released]
    params: [seed, "folds.${source}"]
    outs:
      - released: {cache: false}
