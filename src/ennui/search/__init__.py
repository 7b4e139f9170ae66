"""The genetic algorithm, and the search of one family with it."""
