"""An optional language model that gives a second opinion on a meal."""
