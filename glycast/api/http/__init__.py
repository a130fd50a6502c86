"""What every request passes through: credentials, limits, errors and the server."""
