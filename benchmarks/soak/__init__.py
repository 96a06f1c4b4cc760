"""The parts of the endurance benchmark: its clock, its plant, its operator and its measurements."""
