"""Replays a file on the operator's own page."""
