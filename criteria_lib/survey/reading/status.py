"""Qualtrics' rows that are no responses."""

from ...ratings.cells import cell_value, plain
from .table import STATUS, Table

# Each status by its code and by its words.
NO_RESPONSES = {
    "a preview or test": {
        1: "survey preview",
        2: "survey test",
        9: "survey preview spam",
        17: "offline survey preview",
    },
    "spam": {8: "spam", 12: "imported spam", 40: "ex spam"},
}


def drop_previews_and_spam(table: Table) -> None:
    """Bare codes count only under Qualtrics' own wording, since another file's status may mean anything."""
    for name, column in table.columns.items():
        for reason, statuses in NO_RESPONSES.items() if column.name == STATUS else ():
            marks = {*statuses.values(), *(statuses if plain(column.wording) == "response type" else ())}
            rows = table.cells[name].isin([cell for cell in table.cells[name].unique() if cell_value(cell) in marks])
            if rows.any():
                table.unread[reason] = int(rows.sum())
                table.cells = table.cells[~rows]
