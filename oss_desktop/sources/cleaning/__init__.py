"""Turns the changes of real tags into clean samples. Nothing here opens a socket or reads a clock."""
