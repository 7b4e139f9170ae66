"""Clusterings used as classifiers."""
