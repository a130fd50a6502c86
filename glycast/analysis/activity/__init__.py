"""What activity does to glucose, and what a day was made of."""
