"""A local causal model, with vLLM in place of triax's own engine."""
