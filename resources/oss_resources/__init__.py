"""The icon, the demo plant, example files and the plugin template."""
