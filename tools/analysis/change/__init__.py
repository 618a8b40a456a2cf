"""Where a change lies."""
