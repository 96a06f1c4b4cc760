"""The demo plant's twins, served as a real plant would serve its data."""
