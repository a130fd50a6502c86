"""The use cases. A function here owns its transaction."""
