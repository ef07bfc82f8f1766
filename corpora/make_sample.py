"""Write the sample crawl: the linked pages of a made-up college, in which no person or course is real.

Run `python corpora/make_sample.py`. The same files come out each time.
"""

import gzip
import json
import random
from pathlib import Path
from typing import NamedTuple

SITE = "http://www.larkspur.example"
COUNTS = {"student": 125, "course": 80, "faculty": 55, "project": 40}

TOPICS = (
    "algorithms, databases, compilers, graphics, robotics, networks, security, machine learning, operating systems, "
    "computer vision, logic, numerical methods, distributed systems, information retrieval"
).split(", ")
GIVEN_NAMES = "Alder Briar Cedar Dahlia Elm Fern Hazel Iris Juniper Laurel Maple Olive Poppy Rowan Sage Willow".split()
FAMILY_NAMES = "Amberfen Brookmere Cloudholt Dewmarsh Emberlea Frostwold Glenmoss Heathtarn Ivyfold Mistvale".split()
FAMILY_NAMES += ["Rainhollow", "Starcombe"]
PROJECT_NAMES = "Anvil Beacon Compass Dynamo Ember Fathom Gimbal Harbour Ingot Jetty Keel Lantern Mosaic Nimbus".split()

SENTENCES = {
    "course": [
        "Lectures on {topic} meet twice a week in room {number}.",
        "Homework is due on Friday, and late assignments lose credit.",
        "The midterm exam covers the first six chapters of the textbook.",
        "The syllabus lists the readings and handouts for each week.",
        "Grades rest on problem sets, a quiz and the final exam.",
        "The prerequisite is one semester of programming.",
        "The instructor and the teaching assistant hold office hours after class.",
        "Lecture notes and solutions to the assignments are posted here.",
    ],
    "faculty": [
        "I am a professor whose research interests lie in {topic}.",
        "Selected publications appear in journals and conference proceedings.",
        "I serve as editor of a journal and chair a programme committee.",
        "I joined the faculty after a doctorate and a fellowship abroad.",
        "My teaching and research have won an award from the college.",
        "I supervise doctoral candidates and direct a laboratory.",
        "For an appointment, telephone my secretary on extension {number}.",
    ],
    "project": [
        "The goal of this project is a scalable system for {topic}.",
        "Our group develops tools and releases the software with its source.",
        "The work is funded by a grant from several sponsors.",
        "Members of the laboratory describe the prototype in technical reports.",
        "Download release {number} together with its documentation.",
        "We are building an architecture and measuring its performance.",
        "An overview of our approach and our recent papers are available.",
    ],
    "student": [
        "I am a graduate student working on {topic} with my advisor.",
        "My hobbies are hiking, music and cooking for friends.",
        "Here are my resume and some photos from my home town.",
        "I hope to finish my thesis and graduate next spring.",
        "These are my favourite links, films and books.",
        "Last summer I was an intern, and now I share office {number}.",
        "Welcome to my home page, which is always under construction.",
    ],
}
ANY_PAGE = [
    "The department of computer science is on the north campus.",
    "Send questions and comments by email.",
    "This page was last changed {number} days ago.",
    "There is more information about {topic} in the library.",
    "A seminar on {topic} is open to everyone.",
]
ANCHORS = {
    "course": ["{name}", "{name} syllabus", "course on {topic}", "class notes"],
    "faculty": ["Professor {name}", "Dr {name}", "{name}, advisor", "{name}"],
    "project": ["{name}", "the {topic} group", "{name} laboratory", "research project"],
    "student": ["{name}", "{name}'s home page", "my friend {name}", "{name}, graduate student"],
}
VAGUE_ANCHORS = ["here", "more", "this page", "{topic}"]
FOLDERS = {"course": "teaching", "faculty": "people", "project": "research", "student": "people"}


class Subject(NamedTuple):
    url: str
    label: str
    name: str
    topic: str


def make_subjects(chance: random.Random) -> list[Subject]:
    people = [f"{given} {family}" for given in GIVEN_NAMES for family in FAMILY_NAMES]
    chance.shuffle(people)
    labels = [label for label, count in COUNTS.items() for _ in range(count)]
    chance.shuffle(labels)
    subjects = []
    for number, label in enumerate(labels, 101):
        topic = chance.choice(TOPICS)
        names = {"course": f"CS {number}: {topic.title()}", "project": f"{chance.choice(PROJECT_NAMES)} {number}"}
        name = names.get(label) or people.pop()
        folder = FOLDERS[label] if chance.random() < 0.5 else "pages"
        subjects.append(Subject(f"{SITE}/{folder}/{number}.html", label, name, topic))
    return subjects


def sentence(subject: Subject, chance: random.Random) -> str:
    """Under half of a page speaks of its own class, so that a few labels do not settle everything."""
    pools = [SENTENCES[subject.label], SENTENCES[chance.choice(list(COUNTS))], ANY_PAGE]
    pool = chance.choices(pools, weights=[45, 25, 30])[0]
    return chance.choice(pool).format(topic=subject.topic, number=chance.randint(2, 400))


def link(target: Subject, chance: random.Random) -> str:
    words = chance.choice(ANCHORS[target.label] if chance.random() < 0.75 else VAGUE_ANCHORS)
    return f'<li><a href="{target.url.removeprefix(SITE)}">{words.format(**target._asdict())}</a></li>'


def page(subject: Subject, subjects: list[Subject], chance: random.Random) -> str:
    title = subject.name if chance.random() < 0.7 else subject.topic.title()
    text = " ".join(sentence(subject, chance) for _ in range(chance.randint(4, 9)))
    others = [other for other in subjects if other != subject]
    links = "".join(link(target, chance) for target in chance.sample(others, chance.randint(2, 6)))
    return (
        f"<!DOCTYPE html><html><head><title>{title}</title></head><body><h1>{title}</h1><p>{text}</p><ul>{links}</ul>"
        "<footer>Larkspur College and everyone in it are made up.</footer></body></html>"
    )


def write_sample(folder: Path) -> None:
    chance = random.Random(0)
    subjects = make_subjects(chance)
    lines = [json.dumps({"url": subject.url, "html": page(subject, subjects, chance)}) + "\n" for subject in subjects]
    (folder / "sample.jsonl.gz").write_bytes(gzip.compress("".join(lines).encode(), mtime=0))
    rows = [f"{subject.url},{subject.label}\n" for subject in subjects]
    (folder / "sample-labels.csv").write_bytes("".join(["url,label\n", *rows]).encode())


if __name__ == "__main__":
    write_sample(Path(__file__).parent)
