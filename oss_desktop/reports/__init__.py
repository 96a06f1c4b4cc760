"""Heat, shift and model reports."""
