"""The tri-training paper's Table VII."""
