"""Users' files -> questions."""
