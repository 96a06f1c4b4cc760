"""What the text of one cell or heading means: a number, a date, a quality, a role."""
