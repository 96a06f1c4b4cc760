"""The ways to train the gas forecasts."""
