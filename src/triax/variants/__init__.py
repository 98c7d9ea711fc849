"""Question -> reworded cases whose right answer is known. One module for each relation."""
