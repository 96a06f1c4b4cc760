"""The Heats page: find, replay, overlay, compare, audit and report on heats."""
