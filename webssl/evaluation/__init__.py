"""How good a model is, and why it answers as it does."""
