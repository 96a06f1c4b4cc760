"""The training wizard: from data to an approved model."""
