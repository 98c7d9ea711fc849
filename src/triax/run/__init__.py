"""Plan requests, execute them, resume."""
