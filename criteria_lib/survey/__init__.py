"""The tool for people's own surveys. Neither paper needs it, and nothing below it imports it.

reading/      a file to `Ratings`
drivers/      the five answers, with the interaction test in `pairs/`
report/       the answers as sentences, tables and a page
plots/        their figures
explorers/    the form, and the widgets on the answers
command.py    `criteria report`
exercises.py  the checks of notebooks 12 and 13
"""
