"""Reports that a person has approved to be rebuilt and sent at set times."""
