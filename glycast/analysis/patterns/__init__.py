"""Lows and highs that recur more than chance would have them. They describe, and advise nothing."""
