"""Runs the stations of a plant."""
