"""The ways to choose a dose, and the forecast that they share."""
