"""The operator's page for one station."""
