"""HTTP only: who may call, what they send, what they get."""
