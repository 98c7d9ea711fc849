"""Case -> request."""
