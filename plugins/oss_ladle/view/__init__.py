"""The ladle unit on screen."""
