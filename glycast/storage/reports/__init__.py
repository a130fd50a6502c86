"""What reports keep: targets, and who wants a weekly message."""
