"""Values as people read them."""

import json
from datetime import UTC, datetime
from inspect import cleandoc
from itertools import pairwise
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup

from tradewind.secrets.redaction import Redactor

# Images would be fetched from other hosts.
_MARKDOWN = MarkdownIt("js-default").disable("image")
_UNITS = ((86400, "d"), (3600, "h"), (60, "min"), (1, "s"))


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 60:
        return f"{seconds:.1f} s"
    (size, unit), (lesser, small) = next(pair for pair in pairwise(_UNITS) if seconds >= pair[0][0])
    whole, rest = divmod(int(seconds), size)
    return f"{whole} {unit}" + (f" {rest // lesser} {small}" if rest >= lesser else "")


def seconds_of(thing: Any) -> float:
    """How long a run or a task took, or has taken so far."""
    if thing.started_at is None:
        return 0
    return max(float(((thing.ended_at or datetime.now(UTC)) - thing.started_at).total_seconds()), 0)


def took(thing: Any) -> str:
    return duration(seconds_of(thing)) if thing.started_at else ""


def relative(moment: datetime) -> str:
    seconds = (moment - datetime.now(UTC)).total_seconds()
    size, unit = next((each for each in _UNITS if abs(seconds) >= each[0]), _UNITS[-1])
    if unit == "s":
        return "in under a minute" if seconds > 0 else "just now"
    amount = f"{abs(seconds) // size:.0f} {unit}"
    return f"in {amount}" if seconds > 0 else f"{amount} ago"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def state_name(state: str | None) -> str:
    return "Not started" if state in (None, "none") else str(state).replace("_", " ").capitalize()


def sentence(text: str) -> Markup:
    """With what stands between backticks as code."""
    parts = text.split("`")
    return Markup().join(Markup("<code>%s</code>") % each if i % 2 else each for i, each in enumerate(parts))


def markdown(text: str) -> Markup:
    return Markup(_MARKDOWN.render(cleandoc(text)))


def masked(value: Any, name: str = "") -> Any:
    return Redactor().value({name: value})[name]


def shown(value: Any, name: str = "") -> str:
    """Masked; text as it is, and anything else as JSON."""
    value = masked(value, name)
    return value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False, default=str)
