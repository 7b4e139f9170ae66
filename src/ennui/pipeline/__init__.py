"""Study folders, the stages of dvc.yaml, the notebook runner and the book."""
