# `make companions STUDY=anxiety` copies this file and params.yaml to
# results/companions/anxiety/SOURCE/, and runs DVC there. Before that it writes input/STAGE:
# a hash of the data, and of the code that the stage imports.

stages:
  compare:
    desc: Compute the markers, and compare the groups
    cmd: python -m ennui.stage companion compare
    deps: [input/compare]
    params: [seed, timezone, periods, dynamics, thresholds, permutations, folds, simulation]
    outs:
      - compare: {cache: false}

  chance:
    desc: Repeat the whole simulated study, with and without an effect
    cmd: python -m ennui.stage companion chance
    deps: [input/chance]
    params: [seed, periods, dynamics, thresholds, permutations, simulation, repeats]
    outs:
      - chance: {cache: false}
