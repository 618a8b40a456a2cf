"""A company's own metrics, dimensions, joins, terms and checked queries, and the compiler of metrics."""
