"""Reply -> score."""
