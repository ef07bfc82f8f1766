"""The teacher of subjects: the pages' words and meaning, less what their sites share, spread over their neighbours."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from webssl.features.topics import unit_rows
from webssl.learn.frozen.classifiers import Matrix, softmax
from webssl.learn.multiview.settings import Settings
from webssl.learn.multiview.shares import Prior, spread, standardised
from webssl.learn.multiview.teaching import Teacher, teach
from webssl.learn.multiview.validation import Validated, cross_validate
from webssl.learn.multiview.views import centred, neighbour_graph, propagated, subject_views, without_sites


class Vectors(NamedTuple):
    """The pages in one space, its weight, and in the same space each class's description, or zeros for none."""

    pages: np.ndarray
    weight: float
    descriptions: np.ndarray


def teach_subjects(
    spaces: list[Vectors],
    sites: np.ndarray,
    y: np.ndarray,
    given_shares: np.ndarray,
    catch_all: int | None,
    settings: Settings,
    seed: int,
) -> Validated:
    """Learn from class codes `y` and from the classes' descriptions, which are matched in the first space."""
    parts = [centred(space.pages) for space in spaces]
    discounted = [without_sites(space.pages, sites, settings.site_shrinkage) for space in spaces]
    if alignment(_joined(parts, spaces), y) < alignment(_joined(discounted, spaces), y) + settings.site_alignment:
        parts = discounted
    points = _joined(parts, spaces)
    graph = neighbour_graph(points, settings.n_neighbours)
    prior = Prior(given_shares, settings.subject_offset_deviation)
    teacher = Teacher(subject_views(points, graph, settings, seed), [1, 1], prior, settings.subject_smoothing, settings)
    is_named = np.linalg.norm(spaces[0].descriptions, axis=1) > 0
    is_labelled = len(np.unique(y[y >= 0])) == len(is_named)
    by_labels = cross_validate(teacher, teach(teacher, y), y, seed) if is_labelled else None
    if by_labels and not is_named.any():
        return by_labels

    likeness, nearby = _likeness(parts[0], spaces[0], graph, y, catch_all, settings)
    # Seeds are the most typical pages, so they cannot tell how far their classes reach.
    shares = _with_given(softmax(nearby / settings.name_temperature).mean(axis=0), given_shares)
    needs_seeds = is_named | (np.bincount(y[y >= 0], minlength=len(is_named)) == 0)
    teacher = replace(teacher, seeds=_seeds(likeness, nearby, y, needs_seeds, settings.seeds_a_name))
    by_names = cross_validate(teacher, teach(teacher, y, by_labels.rounds[-1].shares if by_labels else shares), y, seed)
    if by_labels and (by_labels.hidden >= 0).any() and by_labels.log_likelihood > by_names.log_likelihood:
        return by_labels  # the names mislead, as they do in a language that the encoder does not know
    return by_names


def alignment(points: np.ndarray, y: np.ndarray) -> float:
    """Kernel-target alignment: how much nearer labelled pages are to their own class than to the others.

    It is a mean over the classes, so that a rare one counts, and in standard deviations of the cosines.
    """
    rows = np.flatnonzero(y >= 0)
    rows = rows[:: len(rows) // 2000 + 1]  # the cosines of all pairs are held at once
    points, y = points[rows], y[rows]
    cosines, is_pair = points @ points.T, ~np.eye(len(y), dtype=bool)
    gaps = [
        cosines[np.outer(own, own) & is_pair].mean() - cosines[np.outer(own, ~own)].mean()
        for own in (y == code for code in np.unique(y))
        if 1 < own.sum() < len(y)
    ]
    return float(np.mean(gaps) / (cosines[is_pair].std() + 1e-6)) if gaps else 0.0


def _joined(parts: list[np.ndarray], spaces: list[Vectors]) -> np.ndarray:
    return unit_rows(np.hstack([space.weight * part for part, space in zip(parts, spaces, strict=True)]))


def _likeness(
    points: np.ndarray, space: Vectors, graph: Matrix, y: np.ndarray, catch_all: int | None, settings: Settings
) -> tuple[np.ndarray, np.ndarray]:
    """How like each description each page is, and its neighbourhood. A class without one has its labelled pages."""
    examples = unit_rows(np.array([space.pages[y == code].sum(axis=0) for code in range(len(space.descriptions))]))
    descriptions = np.where(space.descriptions.any(axis=1, keepdims=True), space.descriptions, examples)
    likeness = points @ (centred(descriptions) if catch_all is None else descriptions).T
    nearby = propagated(likeness, graph, settings)
    if catch_all is None:
        return likeness / spread(nearby), standardised(nearby)
    # The other classes are then outliers from the bulk of the crawl, so its median and deviation are the scale.
    nearby -= np.median(nearby, axis=0)
    deviations = np.sqrt(np.mean(np.minimum(nearby, 0) ** 2, axis=0) * 2) + 1e-6
    likeness, nearby = likeness / deviations, nearby / deviations
    nearby[:, catch_all] = settings.catch_all_score
    # Its own seeds are to be all sorts of page, and not those of one far corner.
    is_far = nearby.argmax(axis=1) == catch_all
    likeness[:, catch_all] = 100 * is_far * np.random.default_rng(0).random(len(y))
    return likeness, nearby


def _seeds(likeness: np.ndarray, nearby: np.ndarray, y: np.ndarray, is_named: np.ndarray, most: int) -> np.ndarray:
    """For each named class, the pages that are like its description, among neighbours that are like no other."""
    seeds, count = np.full(len(y), -1), int(np.clip(len(y) // (5 * len(is_named)), 1, most))
    for code in np.flatnonzero(is_named):
        lead = likeness[:, code] + nearby[:, code] - np.delete(nearby, code, axis=1).max(axis=1)
        free = np.flatnonzero((y < 0) & (seeds < 0))
        seeds[free[np.argsort(-lead[free], kind="stable")[:count]]] = code
    return seeds


def _with_given(shares: np.ndarray, given: np.ndarray) -> np.ndarray:
    """The shares that are given, and the rest divided as estimated."""
    rest = np.where(np.isnan(given), shares, 0)
    return np.where(np.isnan(given), rest * (1 - np.nansum(given)) / (rest.sum() + 1e-12), given)
