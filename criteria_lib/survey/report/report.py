"""`make_report`. The notebook, the command and Python all come here."""

from os import PathLike
from pathlib import Path

from ...arrays import one_thread
from ...ratings.ratings import Ratings
from ..drivers.responses import Within
from .analysis import Findings, analyse
from .files import save
from .sentences import answer
lazy from .page import page


class Report(Findings):
    """The findings on one table, as sentences, as a page and as files. See `make_report`."""

    def html(self) -> str:
        """The report as a web page.

        Returns:
            The HTML of one page that needs no other file.
        """
        return page(self)

    def save(self, path: str | PathLike[str]) -> Path:
        """Write the page, and its tables as CSV in a folder beside it. Only an earlier report is ever replaced.

        If one of its tables was edited, or the writing fails, nothing changes.

        Args:
            path: The page's file, such as report.html. The folder gets its name, with `_tables`.

        Returns:
            The page's path.
        """
        return save(self, self.html(), Path(path))

    def __repr__(self) -> str:
        return "\n".join([repr(self.ratings), "", *answer(self)])


def make_report(ratings: Ratings, *, within: Within = None, seed: int = 0) -> Report:
    """Find what matters, what to improve first, each curve's shape, which criteria interact, and how groups differ.

    Args:
        ratings: The data, with at least one criterion.
        within: The groupings to allow for in shares, gains and curves, of "user", "item" and "segment". By default,
            all that the data has. The test of pairs always allows for all.
        seed: Fills the gaps, and sets the held-out splits and any sample of a very large table.

    Returns:
        A report. Printed, it gives the answer in sentences. `html()` is the whole page, `save(path)` writes it, and
        `tables` has its tables by name, among them `importance`, `priorities`, `verdicts` and the held-out `errors`.

    Example:
        >>> import criteria_lib as cl
        >>> report = cl.make_report(cl.simulate_ratings(1000, interaction=0.5))
        >>> "food and service interact" in str(report)
        True
        >>> list(report.tables)
        ['rows', 'importance', 'priorities', 'curves', 'verdicts', 'errors', 'surfaces']
    """
    with one_thread():
        return Report(**vars(analyse(ratings, within, seed)))
