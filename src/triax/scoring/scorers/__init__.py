"""The built-in scorers. Any in a module here is found."""
