"""Logistic regression, and the challengers that build on it."""
