"""The ways to train the ladle unit."""
