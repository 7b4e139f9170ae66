"""The genetic search. The pipeline and `GeneticSearchCV` both run it through `tuning.tune`."""
