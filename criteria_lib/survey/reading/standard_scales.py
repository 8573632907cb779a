"""The standard scales of `standard_scales.toml`, and the shortest one that holds some answers."""

import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

TABLE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())


def _bipolar(bad: str, good: str) -> Iterator[list[str]]:
    table = TABLE["bipolar"]
    middles = table["middles"] + (table["middles_beside_good"] if good == "good" else [])
    for degrees in [*([strong, *milder] for strong in table["strong"] for milder in table["milder"]), [""]]:
        below = [f"{degree} {bad}".strip() for degree in degrees]
        above = [f"{degree} {good}".strip() for degree in reversed(degrees)]
        yield [*below, *above]
        yield from ([*below, middle.format(bad=bad, good=good), *above] for middle in middles)


@cache
def standard_scales() -> list[list[str]]:
    """The shortest first."""
    scales = [text.split(", ") for text in TABLE["evaluations"] + TABLE["amounts"]]
    for bad, good in TABLE["bipolar"]["opposites"]:
        scales += _bipolar(bad, good)
    for adjective in TABLE["unipolar"]["adjectives"]:
        scales += [[f"{degree} {adjective}" for degree in text.split(", ")] for text in TABLE["unipolar"]["degrees"]]
    return sorted(scales, key=len)


@cache
def known_words() -> frozenset[str]:
    return frozenset(word for scale in standard_scales() for word in scale)


def shortest_scale(words: set[str], needs_best_end: bool = False) -> list[str]:
    """The shortest standard scale that has all these plain words, from its low end. Empty if there is none."""
    holding = (scale for scale in standard_scales() if words and words.issubset(scale))
    scale = next(holding, [])
    return [] if needs_best_end and ", ".join(scale) in TABLE["amounts"] else scale
