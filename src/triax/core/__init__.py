"""Records, protocols and errors. No input or output."""
