"""`Ratings` stores one table, so an edit reaches every analysis or is refused."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

import criteria_lib as cl
from criteria_lib.data.stand_ins import stand_in


def explained(ratings):
    """By the papers' side, which takes `frame`, and by the survey's, which takes `answers`."""
    errors = cl.summarize(cl.compare_models(ratings, trials=1, methods="linear"))
    spread = ratings.scales["overall"].rescale(ratings.frame["overall"]).var()
    return 1 - errors["rmse_mean"].item() ** 2 / spread, cl.importance(ratings)["r2"].sum()


def shuffled(table):
    return np.random.default_rng(0).permutation(table["overall"])


@pytest.mark.parametrize(("make", "name"), [(cl.simulate_ratings, "frame"), (lambda: stand_in("yow"), "answers")])
def test_an_edit_to_the_stored_table_reaches_both_sides(make, name):
    ratings = make()
    assert min(explained(ratings)) > 0.2
    table = getattr(ratings, name)
    table["overall"] = shuffled(table)
    assert max(explained(ratings)) < 0.1


@pytest.mark.parametrize(
    "edit",
    [
        "ratings.frame['overall'] = 1",
        "ratings.frame.overall = 1",
        "ratings.frame.loc[0, 'overall'] = 1",
        "ratings.frame.iloc[:, -1] = 1",
        "ratings.frame.at[0, 'overall'] = 1",
        "frame = ratings.frame; frame['overall'] += 1",
        "ratings.frame.replace({'overall': {5: 1}}, inplace=True)",
        "ratings.frame.columns = range(7)",
        "del ratings.frame['user']",
        "frame = ratings.frame; frame.replace(5, 1, inplace=True)",
        "frame = ratings.frame; frame.update(frame[['overall']] * 0)",
    ],
)
def test_an_edit_to_a_copy_of_the_complete_rows_is_refused(edit):
    ratings = stand_in("yow")
    before = ratings.answers.copy()
    with pytest.raises(ValueError, match="Edit ratings.answers"):
        exec(edit, {"ratings": ratings})
    assert ratings.answers.equals(before)


def test_frame_lines_up_with_answers_and_a_copy_is_edited_alone():
    ratings = stand_in("yow")
    copy = replace(ratings, name="copy")
    earlier = copy.frame
    copy.answers["overall"] = 6 - copy.answers["overall"]
    assert ratings.answers.loc[ratings.frame.index].equals(ratings.frame)
    assert (copy.frame["overall"] + ratings.frame["overall"] == 6).all()
    assert replace(copy, frame=earlier).answers.equals(ratings.answers)


def test_an_edited_data_set_is_no_longer_the_papers(real):
    real("yow")
    ratings = cl.load_dataset("yow")
    assert ratings.dataset == "yow"
    ratings.answers.loc[0, "overall"] = 2.5
    assert ratings.dataset == ""


def test_copies_keep_or_replace_the_incomplete_rows_and_a_new_gap_is_counted():
    ratings = pickle.loads(pickle.dumps(stand_in("yow")))
    assert len(replace(ratings, name="other").answers) == len(ratings.answers) > len(ratings.frame)
    changed = replace(ratings, frame=ratings.frame.assign(overall=shuffled(ratings.frame)))
    assert len(changed.answers) == len(ratings.frame) and max(explained(changed)) < 0.1
    changed.frame.loc[changed.frame.index[0], "novelty"] = np.nan
    assert changed.dropped == {"incomplete": 1} and len(changed.frame) == len(ratings.frame) - 1
