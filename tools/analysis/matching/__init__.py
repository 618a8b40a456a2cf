"""Which rows of two tables name the same thing."""
