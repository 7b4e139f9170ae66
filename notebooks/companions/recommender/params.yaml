# `ennui recommend` also takes its cuts and its number of neighbours from here.

seed: 0
cut: 0.8         # a track's arousal or valence is high above this
fast_tempo: 120  # beats a minute
neighbours: 20   # of the collaborative filter
folds: 5         # of held-out listeners
