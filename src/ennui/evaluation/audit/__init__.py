"""Evidence on why the scores are what they are. Every result is an aggregate."""
