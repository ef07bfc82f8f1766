"""The groups of a crawl as one self-contained page, with a map of each grouping."""

from collections.abc import Mapping

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from sklearn.manifold import TSNE

from webssl.explore.groups import TYPICAL_PAGES, Group, Groupings
from webssl.output.document import Document

PAGES_MAPPED = 1000
FEWEST_MAPPED = 10
GROUPS_NAMED = 40  # on the map; the rest would hide it
ABOUT = {
    "kind": "Pages that are built, named and worded alike, such as articles, listings or profiles.",
    "subject": "Pages that are about the same thing.",
}


def overview(groupings: Groupings, titles: Mapping[str, str], crawl: str, seed: int) -> Document:
    """`titles` are those of the groups' typical pages."""
    report = Document(f"What {crawl} holds", seed)
    report.paragraph(groupings.summary())
    report.paragraph("To see more like a page: `webssl find CRAWL --like URL`. To name classes: `webssl label CRAWL`.")
    for name, groups in groupings.named().items():
        report.heading(f"By {name}")
        report.paragraph(ABOUT[name])
        if sum(len(group.points) for group in groups) >= FEWEST_MAPPED:
            caption = (
                "Each dot is a page of a sample, placed by t-SNE: near dots are alike; long distances mean little."
            )
            report.figure(_map(groups, seed), name, caption)
        rows: list[list[str]] = []
        for number, group in enumerate(groups, 1):
            first = [str(number), f"{len(group.urls):,}", " ".join(group.words)]
            for url in group.urls[:TYPICAL_PAGES]:
                rows.append([*first, titles[url], url])
                first = [""] * 3
        report.table(["group", "pages", "telling words", "typical pages", "URL"], rows)
    if apart := groupings.apart():
        report.heading("Set apart")
        report.table(["what", "pages", "for example"], [[what, f"{len(urls):,}", urls[0]] for what, urls in apart])
    return report


def _map(groups: list[Group], seed: int) -> Figure:
    codes = np.repeat(np.arange(len(groups)), [len(group.points) for group in groups])
    random = np.random.default_rng(seed)
    sample = random.permutation(len(codes))[:PAGES_MAPPED]
    points, codes = np.vstack([group.points for group in groups])[sample], codes[sample]
    points = points + random.normal(0, 1e-3, (len(points), max(2, points.shape[1])))  # t-SNE fails on equal points
    places = TSNE(perplexity=min(30, len(points) / 4), max_iter=400, angle=0.8, random_state=seed).fit_transform(points)
    figure = Figure(figsize=(10, 6.2))
    axes = figure.add_axes((0, 0, 1, 1))
    colours = np.array([colormaps["tab20"]((2 * code + code // 10) % 20) for code in range(len(groups))])
    axes.scatter(places[:, 0], places[:, 1], s=16, c=colours[codes], alpha=0.75, linewidths=0)
    taken: list[np.ndarray] = []
    room = np.ptp(places, axis=0) * (0.15, 0.04)  # about a label's width and height
    for code in np.unique(codes)[:GROUPS_NAMED]:
        own = places[codes == code]
        central_first = own[np.argsort(np.linalg.norm(own - np.median(own, axis=0), axis=1))]
        place = next((at for at in central_first if all((abs(at - other) > room).any() for other in taken)), None)
        words = [] if place is None else groups[code].words[:2]
        x, y = central_first[0] if place is None else place
        taken.append(np.array([x, y]))
        box = {"boxstyle": "round,pad=0.2", "facecolor": "white", "edgecolor": colours[code], "alpha": 0.85}
        axes.text(x, y, " ".join([str(code + 1), *words])[:30], size=9, ha="center", va="center", bbox=box)
    axes.set_axis_off()
    return figure
