"""Wikipedia's categories for a figure, and what Wikimedia Commons needs to take it."""
