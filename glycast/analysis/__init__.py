"""Pure rules and maths over a patient's data."""
