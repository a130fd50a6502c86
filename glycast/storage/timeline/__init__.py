"""A patient's record: readings, meals, doses, activity, sleep and events."""
