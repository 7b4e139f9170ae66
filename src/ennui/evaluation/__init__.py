"""Folds, the three approaches, nested searches, metrics and intervals."""
