# `make companions STUDY=recommender` copies this file and params.yaml to
# results/companions/recommender/SOURCE/, and runs DVC there. Before that it writes input/STAGE:
# a hash of the data, and of the code that the stage imports.

stages:
  evaluate:
    desc: Score every ranking on listeners' held-out ratings
    cmd: python -m ennui.stage companion evaluate
    deps: [input/evaluate]
    params: [seed, cut, fast_tempo, neighbours, folds]
    outs:
      - evaluate: {cache: false}

  examples:
    desc: Work the chapter's tables, and take a recording through to a list
    cmd: python -m ennui.stage companion examples
    deps: [input/examples]
    params: [seed, cut, fast_tempo]
    outs:
      - examples: {cache: false}
