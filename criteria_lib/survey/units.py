"""The units in which a mean overall rating is spoken of."""

from dataclasses import dataclass
from math import isnan
from typing import Any

from ..ratings.scale import Scale


@dataclass(frozen=True)
class Units:
    """Points of the scale; or for a yes-or-no rating, the percentage who give the higher answer."""

    scale: Scale
    fine: bool = False  # whether changes get one more decimal

    @property
    def in_percent(self) -> bool:
        return len(self.scale.levels) == 2

    @property
    def of_change(self) -> str:
        return "percentage points" if self.in_percent else "points"

    @property
    def of_mean(self) -> str:
        return f"% who answer {self.scale.band_names()[1]}" if self.in_percent else "mean overall rating"

    def change(self, points: Any) -> Any:
        return 100 * points / self.scale.span if self.in_percent else points

    def mean(self, rating: Any) -> Any:
        return self.change(rating - self.scale.low) if self.in_percent else rating

    def said_change(self, points: float) -> str:
        return "" if isnan(points) else f"{self.change(points):z.{1 if self.in_percent else 2 + self.fine}f}"

    def said_mean(self, rating: float) -> str:
        if isnan(rating):
            return ""
        return f"{self.mean(rating):.0f}%" if self.in_percent else f"{rating:z.2f}"
