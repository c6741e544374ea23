import numpy as np
import pytest
from scipy.stats import binomtest

from chois_scene.evaluation.comparison import Wins, compare
from chois_scene.evaluation.estimates import chance_of
from chois_scene.evaluation.presentation.compared import comparison_tables
from chois_scene.evaluation.presentation.sentences import cautions_of, verdict_of
from chois_scene.evaluation.results import Result
from chois_scene.io.runs.folders import Job


def batch(count, **measures):
    """Each measure is a value for all its jobs, or one for each. The jobs are in two scenes by turns."""
    columns = {name: np.broadcast_to(own, count) for name, own in ({"final_limits": 1.0} | measures).items()}
    jobs = [Job(str(k), "passed", task=f"task {k}", scene_name="ab"[k % 2]) for k in range(count)]
    return [Result(job, {name: float(own[k]) for name, own in columns.items()}) for k, job in enumerate(jobs)]


@pytest.mark.parametrize("order", [1, -1])
def test_the_better_folder_is_named_whichever_comes_first_and_whichever_end_is_good(order):
    old = "old", batch(10, fs_cm=0.3, contact=0.5, jerk_m_s3=40, duration_s=10, te_cm=1.0)
    new = "new", batch(10, fs_cm=0.2, contact=0.7, jerk_m_s3=50, duration_s=20, te_cm=1.0001)
    first, second = [old, new][::order]
    found = compare(*first, *second)
    better = {name: one.better for name, one in found.verdicts.items() if one.certainty == "clear"}
    assert better == {"fs_cm": "new", "contact": "new", "jerk_m_s3": "old", "duration_s": None}
    assert found.verdicts["te_cm"].certainty == "same"
    assert all(words in verdict_of(found) for words in ("“new” is clearly better", "in FS and C%.", "in jerk."))
    table = comparison_tables(found)[0]
    row = next(row for row in table.rows if row[0].text == "FS (cm)")
    assert table.header[3:] == [first[0], second[0], f"{second[0]} \N{MINUS SIGN} {first[0]}"]
    assert float(row[5].text) == pytest.approx(float(row[4].text) - float(row[3].text))
    assert [cell.text for cell in row if cell.strong] == ["new", "0.20"]


@pytest.mark.parametrize(("pairs", "caution"), [(4, "too few"), (5, "too few"), (6, "would not show"), (20, None)])
def test_few_pairs_are_warned_of_and_under_six_prove_nothing(pairs, caution):
    found = compare("a", batch(pairs, fs_cm=9), "b", batch(pairs, fs_cm=0))
    assert found.verdicts["fs_cm"].better == ("b" if pairs >= 6 else None)
    assert [caution in one for one in cautions_of(found)] == ([True] if caution else [])


def test_one_small_p_among_many_measures_is_only_probable():
    names, rng = ["ts_cm", "te_cm", "txy_cm", "fs_cm", "contact", "jerk_m_s3", "pop_m_s2"], np.random.default_rng(0)
    first = batch(8, **dict.fromkeys(names, 0.0))
    changes = {name: rng.permutation([1.0, -1.0] * 4) + 0.1 for name in names} | {"fs_cm": [1] * 6 + [0, 0]}
    found = compare("a", first, "b", batch(8, **changes))
    assert (found.verdicts["fs_cm"].certainty, found.verdicts["fs_cm"].p) == ("probable", 2 / 2**6)
    assert verdict_of(found) == "“a” is probably better than “b” in FS."


def test_it_says_in_which_scene_the_outcomes_differ_and_what_has_no_partner():
    found = compare("a", batch(6), "b", batch(7, final_limits=[1, 0, 1, 0, 1, 1, 0]))
    assert found.wins_by["scene"] == {"a": Wins(3, 0, 0), "b": Wins(3, 2, 0)}
    assert found.changed == [["1", "1"], ["3", "3"]] and "1 of “b”" in cautions_of(found)[-1]
    assert [[cell.text for cell in row] for row in comparison_tables(found)[1].rows] == [["Scene: b", "3", "2", "0"]]


def test_the_chance_of_a_change_in_a_rate_is_mcnemars():
    assert chance_of([1.0] * 9 + [-1.0] * 2 + [0.0] * 50) == pytest.approx(binomtest(2, 11).pvalue)
    assert chance_of([0.0, 0.0, 3.0]) == 1


def test_between_plans_alone_a_plan_is_better_than_none():
    def ended(*outcomes):
        return [Result(Job(str(k), outcome, task=f"task {k}")) for k, outcome in enumerate(outcomes)]

    first = ended("planned", "impossible", "impossible", "planned", "unmeasured")
    second = ended("planned", "planned", "planned", "refused", "unmeasured")
    assert compare("a", first, "b", second).wins == Wins(4, 1, 2)
