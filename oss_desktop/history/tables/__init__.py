"""From a file to its tables, and from a table of any layout to channels."""
