"""The journal and the model registry."""
