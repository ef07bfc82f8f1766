"""The tri-training paper's experiments on the UCI data sets."""
