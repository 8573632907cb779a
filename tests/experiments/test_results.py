"""A result means the same after it is filtered, shuffled, joined, or saved and read again."""

import io
from dataclasses import replace

import pandas as pd
import pytest

import criteria_lib as cl
from criteria_lib import plots
from criteria_lib.experiments.beside_paper import beside_paper, rankers_beside_paper
from criteria_lib.plots.export import alt_text, html_table


def through_csv(table):
    return pd.read_csv(io.StringIO(table.to_csv(index=not isinstance(table.index, pd.RangeIndex))))


def through_parquet(table):
    return pd.read_parquet(io.BytesIO(pd.DataFrame(table).to_parquet()))


def shuffled(table):
    return pd.DataFrame(table).sample(frac=1, random_state=0)


def doubled(table):
    return pd.concat([table, through_csv(table)])


def doubled_as_text(table):
    return pd.concat([table, pd.read_csv(io.StringIO(table.to_csv()), dtype={"user": str}, keep_default_na=False)])


CHANGES = [through_csv, through_parquet, shuffled, doubled, doubled_as_text, pd.DataFrame.convert_dtypes]
every_way = pytest.mark.parametrize("change", CHANGES)


def assert_same(a, b):
    a, b = (table.drop(columns="dataset").rename(index=str).sort_index() for table in (a, b))
    pd.testing.assert_frame_equal(a, b, check_dtype=False, check_index_type=False)


def methods(summary):
    return summary.index.get_level_values("method").tolist()


@pytest.fixture(scope="module")
def survey():
    ratings = cl.simulate_ratings(305, interaction=0.5)
    return replace(ratings, frame=ratings.frame.assign(user=[1] * 200 + [2] * 100 + [3] * 5))


@pytest.fixture(scope="module")
def ablations(films):
    return cl.ablations(films, 2)


@every_way
@pytest.mark.parametrize("per_user", [False, True])
def test_part_one(survey, per_user, change):
    trials = cl.compare_models(survey, per_user, 5, methods=["lower bound", "linear", "guarded", "nonlinear"])
    assert_same(cl.summarize(change(trials)), cl.summarize(trials))
    own = change(trials[trials["user"] != 2])
    drawn = [plots.trial_errors(own), plots.trial_gains(own), plots.selected_models(own[own["method"] == "nonlinear"])]
    assert all("(simulated)" in alt_text(ax.figure) for ax in drawn)


@every_way
def test_part_two(ablations, change):
    again = {name: change(trials) for name, trials in ablations.items()}
    for name, against in ("table 1", "PRank"), ("table 3", None), ("table 3", "Pearson"), ("figure 1", "PRank"):
        summary = cl.summarize_rankers(again[name], against)
        assert_same(summary, cl.summarize_rankers(ablations[name], against))
        assert summary["mae"].notna().all() and set(methods(summary)) <= {"JRank", "Pearson", "Pearson, shared means"}
    pd.testing.assert_frame_equal(cl.check_claims(again), cl.check_claims(ablations))
    drawn = [
        plots.kernel_sums(again["table 1"], "user_kernels"),
        plots.ranker_errors(again["table 3"]),
        plots.learning_curve(again["figure 2"], "input users"),
    ]
    assert all("(simulated)" in alt_text(ax.figure) for ax in drawn)
    assert "(simulated)" in html_table(rankers_beside_paper(again["table 2"], 2))


def test_other_results_are_drawn_the_same_from_a_file(survey):
    results = {
        plots.effects: cl.find_interactions(survey),
        plots.importance_shares: cl.importance(survey),
        plots.user_gains: cl.summarize(cl.compare_models(survey, True, 5, methods=["linear", "guarded"])),
    }
    for plot, table in results.items():
        assert alt_text(plot(through_csv(table)).figure) == alt_text(plot(table).figure)
        assert "(simulated)" in alt_text(plot(table).figure) and "(simulated)" in html_table(through_csv(table))


def test_filtering_users_changes_their_averages(survey):
    trials = cl.compare_models(survey, True, 5)
    alone = cl.summarize(trials[trials["user"] == 2])
    assert alone.loc["micro", "rmse_mean"] == pytest.approx(cl.summarize(trials).loc[2, "rmse_mean"])


def test_joined_data_sets_stay_apart_and_labelled(survey, films):
    other = replace(cl.simulate_ratings(200), name="ours", simulated=False)
    joined = pd.concat([cl.compare_models(ratings, trials=3) for ratings in (survey, other)])
    assert_same(cl.summarize(joined).loc["ours"], cl.summarize(cl.compare_models(other, trials=3)))
    assert "(simulated)" in html_table(cl.summarize(joined))
    assert len(plots.trial_errors(joined).get_yticks()) == 8
    both = films, replace(films, name="ours", simulated=False)
    joined = pd.concat([cl.compare_rankers(ratings, 2, rankers=[cl.Ranker("Pearson")]) for ratings in both])
    assert methods(cl.summarize_rankers(joined)) == ["Pearson (film ratings (simulated))", "Pearson (ours)"]


def test_joined_seeds_are_more_trials_and_stay_paired(films):
    runs = [cl.compare_rankers(films, 2, seed, rankers=[cl.Ranker(), cl.Ranker("Pearson")]) for seed in (0, 1)]
    gaps = [cl.summarize_rankers(trials, "Pearson")["mae"].item() for trials in [pd.concat(runs), *runs]]
    assert gaps[0] == pytest.approx((gaps[1] + gaps[2]) / 2)


def test_what_cannot_be_told_apart_is_refused(survey):
    twins = [cl.compare_models(cl.simulate_ratings(100, seed=seed), trials=2) for seed in (0, 1)]
    ids = replace(survey, frame=survey.frame.assign(user=["007"] * 200 + ["7"] * 105))
    for trials, message in [
        (pd.concat(twins), "two data sets of one name"),
        (pd.concat([twins[0], cl.compare_models(survey, trials=2, seed=1)]), "different tables"),
        (pd.concat([twins[0], cl.compare_models(survey, True, 2)]), "one kind at a time"),
        (through_csv(cl.compare_models(ids, True, 2)), "keep ids as text"),
        (twins[0][:0], "no rows"),
        (twins[0].drop(columns="rows"), "lacks the column.s. 'rows'"),
    ]:
        with pytest.raises(ValueError, match=message):
            cl.summarize(trials)


@pytest.mark.parametrize(
    ("rankers", "labels"),
    [
        ([{"epochs": 1}, {"epochs": 10}], ["JRank (epochs=1)", "JRank (epochs=10)"]),
        ([{"margin": None}, {"margin": 0.5}], ["JRank (margin=None)", "JRank (margin=0.5)"]),
        ([{"epochs": 1}, {"margin": 2}], ["JRank (epochs=1, margin=1)", "JRank (epochs=5, margin=2)"]),
        ([{}, {"average": True}, {"method": "PRank", "epochs": 1}], ["JRank", "averaged JRank", "PRank"]),
        ([{"user_kernels": {"identity": 1}}, {"user_kernels": {"identity": 1.0000001}}], ["JRank", "JRank"]),
    ],
)
def test_models_that_differ_in_any_setting_stay_apart(films, rankers, labels):
    rankers = [cl.Ranker(**settings) for settings in rankers]
    apart = [cl.compare_rankers(films, 2, rankers=[ranker]) for ranker in rankers]
    for trials in cl.compare_rankers(films, 2, rankers=rankers), through_csv(pd.concat(apart, ignore_index=True)):
        summary = cl.summarize_rankers(trials)
        assert summary.index.names == ["method", "user_kernels", "item_kernels"] and methods(summary) == labels
        assert summary["mae"].tolist() == pytest.approx([own["mae"].mean() for own in apart])
        assert len({tick.get_text() for tick in plots.ranker_errors(trials).get_yticklabels()}) == len(labels)


def test_different_protocols_stay_apart(films):
    rankers = [cl.Ranker(), cl.Ranker("Pearson")]
    runs = [cl.compare_rankers(films, 2, rankers=rankers, new_items=new) for new in (False, True)]
    gaps = cl.summarize_rankers(pd.concat(runs), "Pearson")
    assert methods(gaps) == ["JRank (new_items=False)", "JRank (new_items=True)"]
    assert gaps["mae"].tolist() == pytest.approx([cl.summarize_rankers(run, "Pearson")["mae"].item() for run in runs])


def test_only_the_whole_data_set_goes_beside_the_paper(real):
    yow = real("yow")

    def papers_columns(ratings):
        tables = [beside_paper(cl.cell_counts(ratings), 1)]
        tables.append(beside_paper(through_csv(cl.summarize(cl.compare_models(ratings, trials=2))), 2))
        return [any("paper" in name for name in table) for table in tables]

    assert papers_columns(yow) == [True, True]
    parts = [
        yow.of_user(67),
        replace(yow, frame=yow.frame[:500]),
        cl.read_ratings(yow, overall="overall", criteria=["novelty", "relevance"], scale=(1, 5)),
        replace(cl.simulate_ratings(criteria=yow.criteria), name="Yow-now", simulated=False),
    ]
    assert not any(any(papers_columns(part)) for part in parts)
    assert yow.of_user(67).of_user(67).source == "Yow-now, user 67"

    trials = cl.compare_models(yow, True, 2)
    whole, some = (
        beside_paper(cl.summarize(own), 3)["rmse_mean (paper)"] for own in (trials, trials.query("user < 70"))
    )
    assert whole["micro"] == 0.1539 and pd.isna(some["micro"]) and some["67"] == whole["67"]


def test_only_the_papers_own_methods_and_settings_go_beside_it(real):
    trials = cl.compare_models(real("yow"), True, 2)
    assert [name for name in beside_paper(cl.summarize(trials, "linear"), 3) if "paper" in name] == ["articles (paper)"]

    def has_papers(number, items="correlation", epochs=5, **sizes):
        rankers = [cl.Ranker(method, "identity", items, epochs) for method in ("PRank", "JRank")]
        trials = cl.compare_rankers(real("ml-100k"), 1, rankers=rankers, **{"training_items": 800} | sizes)
        return any("paper" in name for name in rankers_beside_paper(trials, number))

    assert has_papers(1)
    assert not any([has_papers(1, "identity"), has_papers(1, epochs=1), has_papers(1, new_items=True), has_papers(3)])


def test_a_model_can_be_named_by_its_kernels_and_sizes_are_never_averaged(ablations):
    gaps = cl.summarize_rankers(ablations["table 3"], "JRank (all kernels)")["mae"]
    means = cl.summarize_rankers(ablations["table 3"])["mae"]
    assert gaps.tolist() == pytest.approx((means - means.iloc[2]).drop(means.index[2]).tolist())
    with pytest.raises(ValueError, match="learning_curve"):
        plots.ranker_errors(ablations["figure 1"])


def test_joining_other_kinds_of_trials(films):
    trials = cl.compare_rankers(films, 2, rankers=[cl.Ranker()])
    assert not any(
        "None" in name for name in methods(cl.summarize_rankers(pd.concat([cl.improvements(films, 1), trials])))
    )
    years = through_csv(pd.concat([trials.assign(source="2023"), trials.assign(source="2024")], ignore_index=True))
    assert methods(cl.summarize_rankers(years)) == ["JRank (2023)", "JRank (2024)"]
    with pytest.raises(ValueError, match="no source"):
        cl.summarize_rankers(pd.concat([trials, trials.drop(columns="source")]))
