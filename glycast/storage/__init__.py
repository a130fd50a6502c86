"""Tables and queries. Files live here too, so that hosts share no disk."""
