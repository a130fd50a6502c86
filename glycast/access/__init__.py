"""Users, credentials and shares: the one place that answers 'may they?'."""
