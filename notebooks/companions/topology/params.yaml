seed: 0

audio:
  silence_db: 25         # the ends of a clip are cut where they are this far below its peak
  longest_delay: 40      # samples, at 16 kHz
  highest_dimension: 10
  points: 100            # of the embedding, spread over it, in the Vietoris-Rips complex

video:
  frames: 9

bottleneck:
  bars: 15  # the longest loops of each clip

# Searched on inner folds, by accuracy.
grids:
  neighbours: [1, 3, 7, 15]
  C: [1, 3, 10]

folds:
  real: {rows: 5, people: 5, inner: 3}
  simulated: {rows: 3, people: 3, inner: 2}
