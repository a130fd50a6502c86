"""From a spoken or typed meal log to a draft."""
