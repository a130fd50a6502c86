"""A log as tokens: its numbers, times and clauses, in the same terms for every language."""
