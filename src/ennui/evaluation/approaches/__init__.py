"""The thesis's three ways to prepare features. Each learns from training rows alone."""
