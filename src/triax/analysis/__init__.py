"""Scores -> summary."""
