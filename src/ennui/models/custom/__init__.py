"""A user's own scikit-learn classifier as a model of a study."""
