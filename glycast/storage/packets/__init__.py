"""Photos of meal logs, and what is known of packets."""
