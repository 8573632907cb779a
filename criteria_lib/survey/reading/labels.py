"""A short, distinct label for each rating column."""

import re
from collections import Counter
from collections.abc import Mapping

from ...text import common_prefix
from .table import Column

SHORT = 32  # letters that a figure has room for


def short_labels(columns: Mapping[str, Column]) -> dict[str, str]:
    """A grid's part, or else the wording or the name, less what long ones all say."""
    texts = {name: " ".join((one.part or one.wording or str(name)).split()) for name, one in columns.items()}
    long = {name: text for name, text in texts.items() if len(text) > SHORT}
    opening = common_prefix(long.values()).rpartition(" ")[0]
    alike = {name: text for name, text in texts.items() if " " in opening and text.startswith(f"{opening} ")}
    texts |= _without_shared_words(long | alike if len(long) > 1 else long)
    twins = [name for name, text in texts.items() if list(texts.values()).count(text) > 1]
    questions = _without_shared_words({name: columns[name].question for name in twins})
    told_apart = Counter((texts[name], questions[name]) for name in twins)
    for name in twins:
        hint = questions[name] if told_apart[texts[name], questions[name]] == 1 else name
        texts[name] = f"{texts[name]} ({hint or name})"
    return texts


def _without_shared_words(texts: dict[str, str]) -> dict[str, str]:
    """ "How satisfied were you with the food?" beside "... the service?" becomes "food"."""
    words = {name: re.findall(r"\w+\W*", text) for name, text in texts.items()}
    if len(set(texts.values())) < 2:
        return texts
    start = len(common_prefix(words.values()))
    end = len(common_prefix([own[start:][::-1] for own in words.values()]))
    rests = {name: "".join(own[start : len(own) - end]).strip(" ?.:,-") for name, own in words.items()}
    return rests if start + end > 1 and all(rests.values()) else texts
