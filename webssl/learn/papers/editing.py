"""Data editing: doubt a pseudo-label that the rows around it contradict."""

import numpy as np

from webssl.learn.base import UNLABELLED, PseudoLabels


def edit(guessed: PseudoLabels, labels: np.ndarray, neighbours: np.ndarray) -> PseudoLabels:
    """Drop the guesses that more of their neighbours' ``labels`` contradict than share (Wilson's rule)."""
    around = labels[neighbours[guessed.rows]]
    sharing = (around == guessed.labels[:, None]).sum(axis=1)
    return guessed[2 * sharing >= (around != UNLABELLED).sum(axis=1)]
