"""Matrices of points, a row for each page: how the atlas bends them until like pages lie together."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from webssl.features.topics import unit_rows

WHITENING_PENALTY = 0.003
NEIGHBOURS = 12
PAGES_A_NEIGHBOUR = 25  # in a tiny crawl, a dozen neighbours would reach into other groups
SMOOTHING = 0.8
SMOOTHING_STEPS = 3
ROWS_A_BLOCK = 256


def centred(points: np.ndarray) -> np.ndarray:
    return points - points.mean(axis=0)


def without_sites(points: np.ndarray, sites: np.ndarray, shrinkage: float) -> np.ndarray:
    """Less what each site's pages share. A site of `shrinkage` pages loses half of its mean."""
    points = centred(points)
    means = membership(sites) @ points / (np.bincount(sites) + shrinkage)[:, None].astype(np.float32)
    return points - means[sites]


def membership(groups: np.ndarray) -> sparse.csr_array:
    """A row for each group, with a 1 for each of its pages."""
    return sparse.csr_array((np.ones(len(groups), np.float32), (groups, np.arange(len(groups)))))


def principal_components(points: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Centred points along their widest axes, and the variance along each."""
    variances, axes = np.linalg.eigh(points.T @ points / len(points))
    return points @ axes[:, ::-1][:, :most], variances[::-1][:most].clip(0)


def agreement(views: Sequence[np.ndarray], most: int) -> np.ndarray:
    """The directions that several views share: generalised canonical correlation analysis (Carroll, 1968).

    Once each view is whitened, the variance along a direction counts the views that have it.
    """
    components = (principal_components(view, view.shape[1]) for view in views)
    whitened = np.hstack([points / np.sqrt(variances + WHITENING_PENALTY) for points, variances in components])
    points, n_views = principal_components(whitened, most)
    return unit_rows(points * n_views**2)


def smoothed(points: np.ndarray) -> np.ndarray:
    """Each point drawn towards its nearest neighbours, and theirs: propagation over the neighbour graph."""
    points = unit_rows(points)
    k = 1 + min(NEIGHBOURS, len(points) // PAGES_A_NEIGHBOUR)  # a point is its own nearest
    blocks = (points[start : start + ROWS_A_BLOCK] for start in range(0, len(points), ROWS_A_BLOCK))
    nearest = np.concatenate([np.argpartition(block @ points.T, -k)[:, -k:].ravel() for block in blocks])
    weights, starts = np.full(len(nearest), SMOOTHING / k, np.float32), np.arange(len(points) + 1) * k
    graph, moved = sparse.csr_array((weights, nearest, starts), (len(points), len(points))), points
    for _ in range(SMOOTHING_STEPS):
        moved = (1 - SMOOTHING) * points + graph @ moved
    return unit_rows(centred(moved))
