"""Reading the final answer from a free-text reply, in Chinese or English. It never guesses."""
