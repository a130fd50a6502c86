"""What insulin and food do to glucose, which the records alone cannot teach a network."""
