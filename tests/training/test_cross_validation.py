from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_tongue import InputError
from edge_tongue.data.example import Example
from edge_tongue.evaluation.results import Plan
from edge_tongue.training.cross_validation import held_out_folds

SUBJECTS = st.lists(st.lists(st.integers(1, 4), min_size=5, max_size=12), min_size=2, max_size=4)
"""By class, each subject's number of photos."""


def rounds_of(plan, labels, groups, classes):
    examples = [Example(Path(), {"label": classes[label]}) for label in labels]
    masks = [held for held, _ in held_out_folds(examples, groups, plan)]
    return [SimpleNamespace(train=np.flatnonzero(~m), test=np.flatnonzero(m)) for m in masks]


@given(SUBJECTS, st.integers(2, 5), st.booleans())
def test_folds_are_stratified_and_never_part_a_subject(subjects, folds, contiguous):
    sizes = np.concatenate(subjects)
    groups = np.repeat(range(len(sizes)), sizes)
    labels = np.repeat(range(len(subjects)), [sum(one) for one in subjects])
    rounds = rounds_of(Plan(folds, 1, contiguous), labels, groups, "abcd"[: len(subjects)])
    assert sorted(np.concatenate([r.test for r in rounds])) == list(range(len(labels)))
    for r in rounds:
        assert len(r.train) + len(r.test) == len(labels)
        assert set(groups[r.train]).isdisjoint(groups[r.test])
        for k, one in enumerate(subjects):
            assert abs(len(set(groups[r.test][labels[r.test] == k])) - len(one) / folds) < 1


def test_contiguous_folds_are_runs_of_each_class_in_the_photos_order():
    rounds = rounds_of(Plan(2, 1, contiguous=True), np.array([0, 1] * 4), np.arange(8)[::-1], "ab")
    assert [r.test.tolist() for r in rounds] == [[0, 1, 2, 3], [4, 5, 6, 7]]


def test_repeats_differ_and_the_seed_repeats_them():
    def tested(seed):
        rounds = rounds_of(Plan(repeats=10, seed=seed), np.arange(60) % 2, np.arange(60), "ab")
        return [tuple(r.test) for r in rounds]

    assert len(set(tested(0))) == 50
    assert tested(0) == tested(0) != tested(1)


def test_subjects_with_several_labels_spread_the_rare_one():
    labels, groups = np.array([0, 1, 0, 1, 0, 0, 0, 0]), np.array([0, 0, 1, 1, 2, 3, 4, 5])
    for r in rounds_of(Plan(2, 5), labels, groups, "ab"):
        assert labels[r.test].sum() == 1


def test_a_class_too_small_for_the_folds_is_named():
    with pytest.raises(InputError, match='"rare" fill only 3 of 5 folds'):
        rounds_of(Plan(), np.repeat([0, 1], [20, 3]), np.arange(23), ["common", "rare"])


@pytest.mark.parametrize("options", [{"folds": 1}, {"repeats": 0}, {"repeats": 101}, {"seed": -1}])
def test_a_senseless_plan_is_refused(options):
    with pytest.raises(InputError, match=f"--{next(iter(options))} must be"):
        Plan(**options)
