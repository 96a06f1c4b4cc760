"""From channels to the checked samples of a history."""
