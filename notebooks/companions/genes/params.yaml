seed: 0
most_genes: 37   # of an experiment with no known network, the most variable
most_parents: 3
runs: 3          # of each search
bchc: {population: 200, generations: 250}
metropolis: {steps: 1000000}
shown: 0.35      # the least probability of an edge in the network
folds: 3         # of held-out replicates, or as many as there are
