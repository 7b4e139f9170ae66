"""Emotion from the shape of a voice and of a moving face, after Aguirre Carrazana."""

FOLDERS, PUBLIC = ["ravdess"], True
