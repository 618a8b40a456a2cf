"""Where a change lies, and which rows name the same thing."""
