"""The one path from pages to predictions, and the model file."""
