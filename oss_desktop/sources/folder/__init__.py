"""A watched folder of lab results."""
