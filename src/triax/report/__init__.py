"""Summary -> terminal, JSON and HTML."""
