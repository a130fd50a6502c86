"""Background jobs, their schedule, and how they are going."""
