"""Studies of other sources, which share the boredom study's folds, metrics and pages."""
