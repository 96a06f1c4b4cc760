"""The ways to train a silicon model."""
