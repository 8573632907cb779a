"""The common English answers to rating questions, in rising order."""

from collections.abc import Collection, Iterator
from functools import cache

OPPOSITES = [
    ("disagree", "agree"),
    ("dissatisfied", "satisfied"),
    ("unsatisfied", "satisfied"),
    ("unlikely", "likely"),
    ("bad", "good"),
    ("poor", "good"),
    ("unhappy", "happy"),
    ("unimportant", "important"),
    ("difficult", "easy"),
    ("negative", "positive"),
]
STRONG = ("very", "strongly", "extremely", "completely", "totally", "highly")
MILD = ("", "somewhat", "fairly", "slightly", "moderately", "mostly", "quite", "tend to")
SEVEN = (("", "somewhat"), ("", "slightly"), ("moderately", "slightly"), ("mostly", "somewhat"))
DEGREES = (
    "not at all, not so, somewhat, very, extremely",
    "not at all, not very, somewhat, very, extremely",
    "not at all, slightly, moderately, very, extremely",
    "not at all, slightly, somewhat, very, extremely",
    "not at all, slightly, moderately, very, completely",
    "not at all, not very, somewhat, very",
    "not at all, not very, fairly, very",
)
OTHER_SETS = (
    "no, yes",
    "no, maybe, yes",
    "poor, fair, good, excellent",
    "poor, average, good, excellent",
    "poor, fair, good, very good, excellent",
    "poor, average, good, very good, excellent",
    "poor, fair, average, good, excellent",
    "very poor, poor, fair, good, excellent",
    "very poor, poor, average, good, excellent",
    "terrible, poor, average, good, excellent",
    "terrible, poor, average, very good, excellent",
    "never, rarely, sometimes, often, always",
    "never, rarely, sometimes, usually, always",
    "never, seldom, sometimes, often, always",
    "never, sometimes, about half the time, most of the time, always",
    "none, slight, moderate, high, extreme",
    "none at all, a little, a moderate amount, a lot, a great deal",
    "very low, low, medium, high, very high",
    "very low, low, moderate, high, very high",
    "low, medium, high",
    "definitely not, probably not, might or might not, probably yes, definitely yes",
)
# For answers that fit no whole set. Words joined by a slash rank alike, so a column with both is in doubt.
LADDERS = (
    "terrible/awful/dreadful, very poor/very bad, poor/bad, below average, fair/average/ok/okay/satisfactory,"
    " above average, good, very good/great, excellent/superb, outstanding/exceptional",
    "never, almost never/very rarely/hardly ever, rarely/seldom, occasionally, sometimes, often/frequently,"
    " very often/very frequently/usually/most of the time, almost always, always",
    "none/none at all/not at all, very little, a little/slight/slightly/mild/low, some/somewhat, moderate/moderately,"
    " quite a bit, a lot/high/much/very/severe, a great deal/very much/very high, extreme/extremely",
    "definitely not, probably not, maybe/possibly, probably, definitely",
)


def _two_sided(bad: str, good: str) -> Iterator[list[str]]:
    middles = [f"neither {a} {nor} {b}" for a, b in ((good, bad), (bad, good)) for nor in ("nor", "or")]
    middles += ["neutral", "neither", "undecided", *(["fair", "average", "ok"] if good == "good" else [])]
    for strong in STRONG:
        for degrees in [*((strong, mild) for mild in MILD), *((strong, *milder) for milder in SEVEN), ("",)]:
            below = [f"{degree} {bad}".strip() for degree in degrees]
            above = [f"{degree} {good}".strip() for degree in reversed(degrees)]
            yield [*below, *above]
            yield from ([*below, middle, *above] for middle in middles)


@cache
def answer_sets() -> list[list[str]]:
    """The shortest first."""
    sets = [text.split(", ") for text in OTHER_SETS]
    for bad, good in OPPOSITES:
        sets += _two_sided(bad, good)
    for good in "satisfied", "likely", "important", "helpful", "useful", "well", "easy", "happy":
        sets += [[f"{degree} {good}" for degree in text.split(", ")] for text in DEGREES]
    return sorted(sets, key=len)


@cache
def _ladders() -> list[dict[str, int]]:
    rungs = [ladder.split(", ") for ladder in LADDERS]
    return [{word: rank for rank, rung in enumerate(ladder) for word in rung.split("/")} for ladder in rungs]


@cache
def known_words() -> frozenset[str]:
    return frozenset(word for words in (*answer_sets(), *_ladders()) for word in words)


def in_order(words: Collection[str]) -> list[str] | None:
    """The shortest usual set that has all these plain words; else they alone, in order; or None if unknown."""
    given = set(words)
    if not given or not given <= known_words():
        return None
    for answers in answer_sets():
        if given.issubset(answers):
            return answers
    for ranks in _ladders():
        if given <= ranks.keys() and len({ranks[word] for word in given}) == len(given) > 1:
            return sorted(given, key=ranks.__getitem__)
    return None
