"""Motion, the activities recognised in it, and what they do to glucose."""
