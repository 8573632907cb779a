"""The exports of one made-up survey, how each is read, and a hand to fill in the form."""

from pathlib import Path

from criteria_lib import explorers as ex

EXPORTS = Path(__file__).parent / "reading" / "exports"
MEANS = [3.3851, 3.3108, 3.2230, 3.3243]
PARTS = ["Food", "Service", "Value"]
PLAIN = {"overall": "overall", "criteria": ["food", "service", "value"]}
WHOLE = "How was your visit as a whole?"
GOOGLE = "Thinking of your last visit, how satisfied were you with each of these?"
QUALTRICS = {"overall": "Q2", "criteria": ["Q1_1", "Q1_2", "Q1_3"]}
LABELLED = {"overall": "q2", "criteria": ["q1a", "q1b", "q1c"]}
FIVE = {"scale": (1, 5)}
# What each file needs, to give the survey's 148 complete rows.
READABLE = {
    "plain.csv": PLAIN | FIVE,
    "plain.csv.gz": PLAIN | FIVE,
    "qualtrics.csv": QUALTRICS,
    "qualtrics.xlsx": QUALTRICS,
    "surveymonkey.csv": {"overall": WHOLE, "criteria": PARTS},
    "google_forms.csv": {
        "overall": WHOLE,
        "criteria": [f"{GOOGLE} [{part}]" for part in PARTS],
        "scale": {WHOLE: (1, 5)},
    },
    "labelled.sav": LABELLED,
    "labelled.dta": LABELLED,
    "numbered_labels.csv": PLAIN,
    "worded_ends.csv": PLAIN,
    "curly_code.csv": PLAIN,
    "none_is_a_level.csv": PLAIN | {"scale": {"overall": (1, 5)}},
    "three_sheets.xlsx": PLAIN | FIVE,
    "summary_rows.csv": PLAIN | FIVE,
}
REFUSED = {
    "code_six.csv": "[Ii]s 6 a rating, or a code",
    "stray_quotes.tsv": "Line 22 has a quotation mark",
    "short_header.csv": "header is short",
    "three_slips.csv": "(?s)4r.*line 5.*x.*line 19.*33.*line 42",
}


def answer(form, scale, missing=()):
    """Answers each open question as `read_ratings` would be told."""
    for editor in form.editors:
        ends = scale.get(next(iter(editor.answers))) if isinstance(scale, dict) else scale
        if ends and not editor.coding:
            editor.worst.value, editor.best.value = map(str, ends)
            for one, box in editor.absent.items():
                box.value = one.code in missing
    form.button.click()
    return form


def filled_in(path, overall="overall", criteria=PLAIN["criteria"], scale=None, missing=()):
    form = ex.SurveyForm()
    form.path.value = str(path)
    if form.table is not None:
        form.roles["overall"].value = overall
        form.criteria.set(criteria)
        answer(form, scale, missing)
    return form
