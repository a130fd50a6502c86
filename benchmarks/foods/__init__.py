"""Training the ranker of food names, and checking the book against national tables."""
