"""Turns the changes of real tags into clean samples. Nothing here knows a protocol or a clock."""
