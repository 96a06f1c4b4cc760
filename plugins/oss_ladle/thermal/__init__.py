"""Heat transfer through the ladle: finite elements, a reduced model, and inverse analysis."""
