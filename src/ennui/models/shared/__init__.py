"""What the model families have in common."""
