"""The rule, on confusion matrices that are written by hand."""

import numpy as np

from harness.analysis.recommendation import Recommendation
from harness.analysis.tradeoff import all_tradeoffs
from harness.flows.table import TableSummary
from harness.report.advice import advice, why
from harness.results import metrics
from harness.results.splits import RollingSplit
from harness.results.stored import CellDetails, Provenance, StoredRun, results_table

TESTED = {"normal": 9000, "bot": 900, "scan": 100}
TRAINING_ROWS = 7


def scheme(*found, disclosed=0, nodes=9, smallest_group=16):
    """`found` has, for each split, the rows found of each class. The others are called normal, or else bot."""
    return found, {"disclosed": disclosed, "nodes": nodes, "smallest_group": smallest_group}


def recommend(**schemes):
    rows, cells = [], {}
    for name, (splits, measures) in schemes.items():
        for number, found in enumerate(splits, 1):
            matrix = np.zeros((3, 4), int)
            for code, (tested, right) in enumerate(zip(TESTED.values(), found, strict=True)):
                matrix[code, code], matrix[code, int(code == 0)] = right, tested - right
            split, cell = RollingSplit(number, len(splits) + 1), f"{name}-{number}"
            cells[cell] = CellDetails([metrics.confusion_entries(matrix)], [], 0)
            rows.append(
                {"dataset": "traffic", "train": split.train, "test": split.test, "scheme": name, "classifier": "J48"}
                | {"status": "done", "cell": cell, "majority_accuracy": 90, "releasable": name != "original"}
                | {"portable": name in ("drop", "scope"), **measures, **metrics.detection(matrix)}
            )
    classes = {name: tested + TRAINING_ROWS for name, tested in TESTED.items()}
    inputs = {"traffic": Provenance("", "own", TableSummary(0, "attack", classes, {}, []), {}, "")}
    run = StoredRun("study", results_table(rows), inputs, cells, {}, 0.5, 16, 256, True, {})
    return Recommendation(all_tradeoffs(run)[0])


GOOD, WORSE, NOTHING = (9000, 900, 90), (9000, 900, 60), (9000, 0, 0)


def test_the_yardstick_is_the_best_candidate_and_not_original():
    found = recommend(original=scheme(WORSE), ranges=scheme(GOOD, disclosed=3), drop=scheme(WORSE))
    assert found.qualifying == ["ranges"]
    assert why(found, "drop") == "its macro recall is 10.00 points below that of ranges"
    assert "The best scheme that names none is drop" in " ".join(advice(found))


def test_disclosing_less_comes_before_a_smaller_tree():
    found = recommend(
        prefixes=scheme(GOOD, disclosed=5, nodes=3),
        drop=scheme(GOOD, nodes=50),
        scope=scheme((9000, 900, 89), nodes=40),
    )
    assert found.qualifying == ["scope", "drop", "prefixes"]
    assert [found.standing(name) for name in ("scope", "drop")] == ["recommended", "qualifying"]
    assert "another site" not in " ".join(advice(found))


def test_a_scheme_that_hides_too_little_sets_no_bar_and_its_price_is_stated():
    found = recommend(original=scheme(GOOD), truncated=scheme(GOOD, smallest_group=1), drop=scheme((9000, 900, 0)))
    assert found.winner == "drop"
    text = " ".join(advice(found))
    assert "accuracy moves by -0.90 points and macro recall by -30.00. Recall falls from 90 to 0 % for 'scan'." in text
    assert "It never finds 'scan' (7 training rows)." in text and "weak: it rests on 1 split" in text


def test_where_the_two_measures_disagree_the_nearest_wins():
    found = recommend(drop=scheme((9000, 900, 30)), scope=scheme((8800, 900, 100)))
    assert found.qualifying == ["scope"]
    assert "it is nearest" in advice(found)[0]


def test_there_is_no_use_for_a_tree_that_detects_nothing():
    text = " ".join(advice(recommend(original=scheme(NOTHING), drop=scheme((8990, 20, 0)))))
    assert text.startswith("No recommendation: no detector clearly beats") and "Use " not in text
    assert "never finds 'scan' (7 training rows)" in text
    text = " ".join(advice(recommend(original=scheme(GOOD), drop=scheme(NOTHING))))
    assert "no scheme that meets the guarantee clearly beats" in text and "original has 99.90 %" in text


def test_the_evidence_of_several_splits():
    assert "is good" in advice(recommend(drop=scheme(GOOD, GOOD, GOOD), scope=scheme(GOOD, GOOD, WORSE)))[-1]
    assert "mixed: drop is within the tolerance of the best in 2 of the 3" in "".join(
        advice(recommend(drop=scheme(GOOD, GOOD, WORSE), scope=scheme(WORSE, WORSE, GOOD)))
    )
