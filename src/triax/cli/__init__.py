"""Parse arguments, print, choose the exit code. No logic."""
