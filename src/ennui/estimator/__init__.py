"""The genetic search as a scikit-learn estimator."""
