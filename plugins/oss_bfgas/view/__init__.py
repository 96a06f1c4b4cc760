"""The gas network on the screen."""
