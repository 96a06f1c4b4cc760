"""Times each feature beside its peer."""
