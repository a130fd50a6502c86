"""What the Nightscout routes store and serve."""
