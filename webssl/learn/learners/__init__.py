"""The tri-training paper's three base learners."""
