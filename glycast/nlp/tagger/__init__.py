"""A small network that finds the phrases of a log: what was eaten, left, or read from a label."""
