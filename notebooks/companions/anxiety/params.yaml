seed: 0
timezone:  # of your own logs, such as America/New_York. Times without an offset are read in it.

periods:
  seconds: 600      # before an event starts, and after it ends
  message_gap: 600  # messages less far apart than this are one event

dynamics:
  order: 2    # of each linear system
  window: 60  # seconds
  step: 30

# The highest SIAS of the low group and the lowest of the high group, as in the source's Table 2.
thresholds: [[27, 44], [28, 43], [30, 39]]
permutations: 1999
folds: 5  # of held-out people

simulation:
  people: 52
  calls: 32          # for each person, on average
  conversations: 12
  effect: 0.1        # on the log of the shifts before outgoing calls, for each deviation of SIAS
repeats: 100         # whole studies without the effect, and as many with it
