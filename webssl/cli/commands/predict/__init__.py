"""webssl predict: classify pages."""
