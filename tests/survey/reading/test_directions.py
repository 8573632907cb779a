"""Which end is the best: each reading is right, or a question."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import criteria_lib as cl
from criteria_lib.cli import main
from criteria_lib.survey.reading.scales import ScaleError
from tests.survey.exports import EXPORTS, MEANS, PLAIN, QUALTRICS, filled_in
from tests.survey.reading.test_exports import labelled_file, options_of, workbook

DIRECTIONS = EXPORTS.parent / "directions"
BACKWARDS = {"scale": (5, 1)}
MONKEY = {"overall": "How was your visit?", "criteria": [f"How was the {name}?" for name in PLAIN["criteria"]]}
# For each file: its columns, what the question must show if there is one, and the answer.
CASES = {
    "best_first_german.sav": (PLAIN, "1 = Sehr zufrieden", BACKWARDS),
    "best_first_english.sav": (PLAIN, "5 = Furious", BACKWARDS),
    "stars_first.sav": (PLAIN, "1 = 5 stars", BACKWARDS),
    "one_is_best.csv": (PLAIN, None, BACKWARDS),
    "school_grades.csv": (PLAIN, "Which end is the best", BACKWARDS),
    "two_codes_spanish.sav": (PLAIN, "7 = No contesta", {"scale": (1, 5), "missing": [6, 7]}),
    "letter_codes.sav": (PLAIN, None, {}),
    "surveymonkey_ends.csv": (MONKEY, None, {"scale": (1, 5)}),
    "qualtrics_previews.csv": (QUALTRICS, None, {}),
    "zero_everywhere.csv": (PLAIN, "Is 0 a rating, or a code", {"scale": (1, 5), "missing": [0]}),
}


def means(ratings):
    return ratings.frame.mean().round(4).tolist()


@pytest.mark.parametrize("name", CASES)
def test_each_file_in_python_by_the_command_and_in_the_form(name, tmp_path, capsys):
    columns, question, told = CASES[name]
    file = DIRECTIONS / name
    if question:
        with pytest.raises(ScaleError, match=question):
            cl.read_ratings(file, **columns)
        assert main(["report", str(file), *options_of(columns)]) == 1 and question in capsys.readouterr().err
        assert filled_in(file, **columns).ratings is None
    else:
        assert means(cl.read_ratings(file, **columns)) == MEANS
    ratings = cl.read_ratings(file, **columns, **told)
    assert means(ratings) == MEANS and len(ratings.answers) == (157 if "zero" in name else 160)
    assert main(["report", str(file), *options_of(columns | told), "--output", str(tmp_path / "r.html")]) == 0
    assert repr(ratings) in capsys.readouterr().out and ratings.legend in (tmp_path / "r.html").read_text()
    assert means(filled_in(file, **columns, **told).ratings) == MEANS


def test_previews_are_counted_in_words_and_in_codes():
    file = DIRECTIONS / "qualtrics_previews.csv"
    coded = file.read_bytes().replace(b"Survey Preview", b"1").replace(b"Spam", b"8").replace(b"IP Address", b"0")
    for source in file, coded, pd.read_csv(file), pd.read_csv(file, skiprows=[1, 2]):
        assert cl.read_ratings(source, **QUALTRICS).left_out == {"a preview or test": 6, "spam": 2}
    assert not cl.read_ratings(b"Status,a,b\n1,1,2\n8,2,1", overall="b", criteria=["a"], scale=(1, 2)).left_out


def test_labels_that_are_numbers_are_the_values_and_missing_names_codes():
    file = DIRECTIONS / "zero_to_ten.sav"
    assert cl.read_ratings(file, **PLAIN, scale={"overall": (0, 10)}).answers["overall"].mean() == 6.125
    assert (
        cl.read_ratings(file, **PLAIN, scale={"overall": (0, 9)}, missing={"overall": [11]}).answers["overall"].max()
        == 9
    )
    assert filled_in(file, scale={"overall": (0, 10)}).ratings.answers["overall"].mean() == 6.125


def test_the_account_names_the_question_its_ends_the_weight_and_the_group():
    file = b"Q,a,w,g\n1,1,2,x\n5,4,1,y"
    ratings = cl.read_ratings(file, overall="Q", criteria=["a"], weight="w", segment="g", scale=(5, 1))
    assert "“Q”: its worst answer is “5”, and its best “1”. The weight is “w”. The groups are those of “g”" in repr(
        ratings
    )


@pytest.mark.parametrize("name", ["best_first_german.sav", "one_is_best.csv", "letter_codes.sav"])
@pytest.mark.parametrize("scale", [(7, 1), (1, 4), (0, 10)])
def test_a_pair_that_does_not_fit_is_an_error(name, scale):
    with pytest.raises(ScaleError):
        cl.read_ratings(DIRECTIONS / name, **PLAIN, scale=scale)


AB = {"overall": "b", "criteria": ["a"]}


def test_frequency_has_an_order_but_no_best_end(tmp_path):
    often = {1: "Always", 2: "Often", 3: "Sometimes", 4: "Rarely", 5: "Never"}
    file = labelled_file(tmp_path, pd.DataFrame({"a": [1.0, 4], "b": [1.0, 4]}), often)
    with pytest.raises(ScaleError, match="^'b': the answers"):
        cl.read_ratings(file, **AB)
    assert cl.read_ratings(file, **AB, scale=(1, 5)).frame.to_numpy().tolist() == [[5, 1], [2, 4]]


def test_other_labelled_files(tmp_path):
    frame = pd.DataFrame({"a": [0.5, 8, 9.25], "b": [2.5, 7, 10]})
    ratings = cl.read_ratings(labelled_file(tmp_path, frame, {0: "Excellent", 10: "Poor"}), **AB, encoding="latin-1")
    assert np.array_equal(ratings.frame, 10 - frame) and "its best “Excellent”" in ratings.legend
    good = dict(enumerate(["Poor", "Fair", "Good", "Excellent"], 1))
    labels = {"a": good | {8: "Don't know"}, "b": good | {88: "Don't know"}}
    pyreadstat.write_sav(
        pd.DataFrame({"a": [8.0, 1, 2], "b": [4.0, 88, 3]}), tmp_path / "f", variable_value_labels=labels
    )
    assert cl.read_ratings(tmp_path / "f", **AB).frame.to_numpy().tolist() == [[2, 3]]


def test_scales_of_different_length_may_have_the_same_ends():
    low, high = "Strongly disagree", "Strongly agree"
    frame = pd.DataFrame({"a": [low, 2, 3, 4, high, high, high], "b": [low, 2, 3, 4, 5, 6, high]})
    assert cl.read_ratings(frame, **AB).frame.max().tolist() == [5, 7]


def test_a_pair_places_worded_ends_beside_a_level_that_nobody_chose():
    frame = pd.DataFrame(dict.fromkeys("ab", ["Not at all likely", *range(2, 10), "Extremely likely"]))
    assert cl.read_ratings(frame, **AB, scale=(0, 10)).frame["overall"].tolist() == [0, *range(2, 11)]
    with pytest.raises(ScaleError, match="do not fit"):
        cl.read_ratings(frame, **AB, scale=(0, 12))


def test_gaps_between_labelled_codes_are_no_levels(tmp_path):
    codes = [1.0, 2, 3, 6, 7]
    file = labelled_file(
        tmp_path, pd.DataFrame({"a": codes, "b": codes}), dict(zip(codes, LANGUAGES[1][0], strict=True))
    )
    assert cl.read_ratings(file, **AB).frame["overall"].tolist() == [1, 2, 3, 4, 5]


def test_a_pair_does_not_fit_standard_words_out_of_order(tmp_path):
    labels = dict(enumerate(["Strongly disagree", "Disagree", "Agree", "Strongly agree", "Neutral"], 1))
    file = labelled_file(tmp_path, pd.DataFrame({"a": [1.0, 5], "b": [4.0, 5]}), labels)
    with pytest.raises(ScaleError, match="do not fit"):
        cl.read_ratings(file, **AB, scale=(1, 5))


def test_a_rising_pair_yields_where_only_one_end_was_chosen():
    frame = pd.DataFrame(dict.fromkeys("ab", ["1 - Excellent", "2", "3", "4"]))
    assert cl.read_ratings(frame, **AB, scale=(1, 5)).frame["overall"].tolist() == [5, 4, 3, 2]


def test_a_workbooks_question_row_is_no_dropped_response():
    book = workbook([["a", "b"], ["How was the food?", "And in all?"], [1, 2], [5, 4]])
    assert not cl.read_ratings(book, **AB, scale=(1, 5)).dropped


LANGUAGES = [
    (["Very poor", "Poor", "Fair", "Good", "Very good"], "Don't know"),
    (["Very dissatisfied", "Dissatisfied", "Neutral", "Satisfied", "Very satisfied"], "Never went"),
    (["Furious", "Let down", "Mixed", "Pleased", "Delighted"], "Not applicable"),
    (["Sehr schlecht", "Schlecht", "Mittel", "Gut", "Sehr gut"], "Weiß nicht"),
    (["Muy malo", "Malo", "Regular", "Bueno", "Excelente"], "No sabe"),
    (["とても悪い", "悪い", "普通", "良い", "とても良い"], "わからない"),
]


@pytest.mark.filterwarnings("ignore:the order of")
@pytest.mark.parametrize("seed", range(150))
def test_any_language_direction_and_code_is_read_right_or_asked_about(seed, tmp_path):
    rng = np.random.default_rng(seed)
    truth = pd.read_csv(EXPORTS / "plain.csv")
    words, no_answer = LANGUAGES[rng.integers(len(LANGUAGES))]
    form = rng.choice(["bare", "words", "numbered", "numbered ends", "value labels", "labelled ends"])
    first = int(rng.choice([0, 1, 1, -2]))
    codes = list(range(first, first + 5))[:: rng.choice([1, -1])]  # from worst to best
    absent = int(rng.choice([first - 1, first + 5, 9, 99]))
    labelled = [0, 4] if "ends" in form else range(5)
    labels = {codes[k]: words[k] for k in labelled} | {absent: no_answer}
    frame = truth.map(lambda level: absent if np.isnan(level) else codes[int(level) - 1])
    told = {"scale": (codes[0], codes[-1]), "missing": [absent]}
    if "label" in form:
        source = labelled_file(tmp_path, frame.astype(float), labels)
    elif form == "words":
        source, told = frame.map(labels.get), {"scale": words, "missing": [no_answer]}
    else:
        source = (
            frame if form == "bare" else frame.map(lambda code: f"{code} - {labels[code]}" if code in labels else code)
        )

    def is_right(ratings):
        read = {name: scale.rescale(ratings.answers[name]) for name, scale in ratings.scales.items()}
        return np.array_equal(pd.DataFrame(read), (truth - 1) / 4, equal_nan=True)

    assert is_right(cl.read_ratings(source, **PLAIN, **told))
    try:
        assert is_right(cl.read_ratings(source, **PLAIN))
    except ScaleError as error:
        assert error.questions and (form == "bare" or no_answer != "Don't know")
