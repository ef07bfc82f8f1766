"""The choices that make a model, by the names that users give them. Light enough for `--help` to import."""

from collections.abc import Collection

from webssl.errors import WebsslError

FEATURES = ("full", "paper")
STRATEGIES = ("auto", "sslca", "committee", "margin", "random")


def require_choice(name: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise WebsslError(f"There is no {name} {value!r}. Choose one of: {', '.join(choices)}.")
