"""webssl train: learn a model from a crawl and a few labels."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from webssl.cli import options
from webssl.cli.console import progress, say, tell
from webssl.errors import LabelsError, WebsslError
from webssl.learn.algorithms import ALGORITHMS, DEFAULT_ALGORITHM, LEARNERS
from webssl.model.settings import FEATURES

if TYPE_CHECKING:
    from webssl.model.classifier import PageClassifier

TEACHERS = {
    "kind": "the kind of page: its words, markup, address and links",
    "words": "the subject: the pages' words",
    "meaning": "the subject: the pages' meaning, from the encoder, and their words",
}


def train(
    sources: options.Sources = (),
    labels: options.Labels = (),
    algo: Annotated[str, options.one_of(tuple(ALGORITHMS), "How the unlabelled pages are used.")] = DEFAULT_ALGORITHM,
    learner: Annotated[str, options.one_of(LEARNERS, "The kind of classifier.")] = "linear",
    features: Annotated[str, options.one_of(FEATURES, "All views of a page, or the paper's 66 + 5 stems.")] = "full",
    classes: Annotated[
        tuple[str, ...],
        Option(
            "--class",
            metavar="NAME[=DESCRIPTION]",
            show_default=False,
            description="A class, with words that describe it; by default its name does. With labels or without.",
        ),
    ] = (),
    encoder: options.Encoder = "auto",
    class_shares: Annotated[
        str | None,
        Option(metavar="CLASS=N,...", show_default="estimated", description="Rough shares, as in course=20,other=80."),
    ] = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    output: Annotated[Path, options.output("The model file to write.")] = Path("model.webssl"),
) -> None:
    """Learn a model from a crawl and a few labels or class names.

    On a named corpus and without --labels or --class, it follows the paper: it keeps a few labels, holds out a quarter
    of the pages, and prints the error on those. With no SOURCE it does so on a corpus that is on this machine.
    """
    from webssl.model.classifier import PageClassifier
    from webssl.output.files import check_writable

    check_writable(output)
    shares = _parse_shares(class_shares or "")
    classifier = PageClassifier(
        algo,
        learner=learner,
        features=features,
        classes=_parse_classes(classes),
        encoder=encoder,
        class_shares=shares,
        seed=seed,
        jobs=jobs,
    )
    if labels or classes:
        _fit_to_labels(classifier, sources, labels)
    else:
        _fit_to_corpus(classifier, _corpus_name(sources))
    classifier.save(output)
    if classifier.teacher_:
        tell(f"Went by {TEACHERS[classifier.teacher_]}")
    if classifier.n_copies_ or classifier.n_without_content_:
        tell(f"Not counted: copies {classifier.n_copies_:,}, pages without content {classifier.n_without_content_:,}")
    kind = "Class shares" if shares else "Estimated class shares"
    tell(f"{kind}: " + ", ".join(f"{name} {_percentage(share)}" for name, share in classifier.class_shares_.items()))
    tell(f"Wrote {output}")


def _fit_to_labels(classifier: "PageClassifier", sources: Sequence[str], files: Sequence[Path]) -> None:
    from webssl.cli.inputs import reading
    from webssl.labels.classes import describe_classes
    from webssl.labels.read import label_folders, read_label_rows
    from webssl.model.classes import require_classes
    from webssl.model.examples import MOST_UNLABELLED

    rows = read_label_rows(files)
    labelled_as = [row.label for row in rows]
    named = describe_classes(classifier.classes, labelled_as)
    require_classes([*labelled_as, *named], ", ".join(map(str, files)) or "--class")
    for file in files:
        if not any(row.file.startswith(str(file)) for row in rows):
            say(f"{file}: holds no label yet.")
    sources = list(sources) + label_folders(files, sources)
    if not sources and not files:
        raise WebsslError("--class: classes need their crawl. Name it too: webssl train CRAWL --class NAME ...")
    if not sources:
        raise WebsslError(f"{files[0]}: labels need their crawl. Name it too: webssl train CRAWL --labels {files[0]}")
    with reading(sources, classifier.jobs, cached=True) as crawl, progress("Learning") as advance:
        labelled = len(classifier.fit(crawl, rows, advance=advance).model_.labelled_urls)
        others = len(crawl) - labelled
    sample = f"a seeded sample of {MOST_UNLABELLED:,} of the " * (others > MOST_UNLABELLED)
    tell(f"Trained {classifier.algo} on {labelled:,} labelled pages and {sample}{others:,} unlabelled ones")


def _fit_to_corpus(classifier: "PageClassifier", name: str) -> None:
    from webssl.experiments.protocol import error_rate, load_task, split_task

    with progress(f"Reading {name}"):
        task = load_task(name, classifier.jobs)
    part = split_task(task, classifier.seed)
    with progress("Learning") as advance:
        classifier.fit(part.pool, part.labels, advance=advance)
    before, after = (
        error_rate(task, part.test, each.predict(part.test)) for each in (classifier.initial(), classifier)
    )
    counts = f"{len(part.labels)} labelled pages and {len(part.pool) - len(part.labels):,} unlabelled ones"
    tell(f"Trained {classifier.algo} on {counts} of {name}")
    tell(f"Error on {len(part.test):,} held-out pages: {before:.3f} before the unlabelled pages, {after:.3f} after")


def _corpus_name(sources: Sequence[str]) -> str:
    from webssl.crawl.sources import check_sources, is_corpus
    from webssl.datasets.corpora import is_on_machine

    if sources:
        check_sources(sources)
        if len(sources) > 1 or not is_corpus(sources[0]):
            advice = "Add --labels FILE (`webssl label` helps make one), or name the classes with --class."
            raise LabelsError(f"{sources[0]}: no labels were given. {advice}")
        return sources[0]
    name = "webkb-course" if is_on_machine("webkb-course") else "sample"
    made_up = ", the bundled made-up crawl, whose errors say nothing of real pages"
    say(f"No SOURCE given: using {name}{made_up * (name == 'sample')}.")
    say("For the paper's own setting: webssl train webkb-course --algo tri --features paper --learner tree")
    return name


def _percentage(share: float) -> str:
    return f"{share:.1%}" if share < 0.01 else f"{share:.0%}"


def _parse_classes(texts: Sequence[str]) -> dict[str, str]:
    described = {name: description for name, _, description in (text.partition("=") for text in texts)}
    if len(described) < len(texts):
        raise WebsslError("--class: a class is named twice. Give it one description.")
    return described


def _parse_shares(text: str) -> dict[str, float]:
    try:
        pairs = [part.rsplit("=", 1) for part in text.split(",") if part.strip()]
        shares = {name.strip(): float(share.strip().removesuffix("%")) for name, share in pairs}
    except ValueError:
        raise WebsslError(f"--class-shares {text}: cannot be read. Write it as course=20,other=80.") from None
    # Shares that add up to less than 1 are taken for fractions, unless they say otherwise.
    is_small_percentage = any(share.strip().endswith("%") for _, share in pairs) and sum(shares.values()) < 1
    return {name: share / 100 for name, share in shares.items()} if is_small_percentage else shares
