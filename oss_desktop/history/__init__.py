"""Reads plant files and histories into samples, and writes histories."""
