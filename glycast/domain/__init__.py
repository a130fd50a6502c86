"""Plain values and their limits."""
