from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_tongue.data.example import SPLITS, Example
from edge_tongue.data.splits import assign_splits, keeping_splits, leaking, leaks
from edge_tongue.runtime.errors import InputError


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    """200 files, all different, and many of one size."""
    folder = tmp_path_factory.mktemp("photos")
    for number in range(200):
        (folder / f"{number}.jpg").write_text(str(number))
    return [folder / f"{number}.jpg" for number in range(200)]


def labelled(paths, labels, splits=None):
    splits = splits or [None] * len(labels)
    return [Example(p, {"label": c}, s) for p, c, s in zip(paths, labels, splits, strict=False)]


def counts(examples, label):
    found = Counter(example.split for example in examples if example.label == label)
    return [found[split] for split in SPLITS]


@given(st.lists(st.integers(3, 50), min_size=1, max_size=4), st.integers(0, 99), st.randoms())
def test_each_class_is_shared_out_whatever_the_order(paths, sizes, seed, random):
    examples = labelled(paths, [str(c) for c, size in enumerate(sizes) for _ in range(size)])
    divided = assign_splits(examples, seed)
    assert [replace(example, split=None) for example in divided] == examples
    for label, size in enumerate(sizes):
        train, val, test = counts(divided, str(label))
        assert min(val, test) >= max(int(0.075 * size), 1)
        assert train >= max(int(0.35 * size), 1)
    random.shuffle(examples)
    assert set(assign_splits(examples, seed)) == set(divided)


def test_the_seed_decides(paths):
    examples = labelled(paths, "a" * 100)
    assert assign_splits(examples, 1) != assign_splits(examples, 2)


@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 20)), max_size=150), st.integers())
def test_a_subject_is_on_one_side(paths, visits, seed):
    visits = [(label, f"{label}{n}") for label in "ab" for n in range(3)] + visits
    examples = [
        Example(p, {"label": c}, None, str(s)) for p, (c, s) in zip(paths, visits, strict=False)
    ]
    divided = assign_splits(examples, seed)
    sides = defaultdict(set)
    for example in divided:
        sides[example.subject].add(example.split)
    assert all(len(side) == 1 for side in sides.values())
    assert min(counts(divided, "a") + counts(divided, "b")) >= 1


def test_a_large_set_gets_the_shares():
    examples = [Example(Path(f"{n}.jpg"), {"label": "a"}, None, str(n // 2)) for n in range(10_000)]
    assert counts(assign_splits(examples, 0), "a") == pytest.approx([7000, 1500, 1500], abs=150)


@pytest.mark.parametrize(("photos", "classes"), [(70, 2), (120, 4), (1000, 9)])
@pytest.mark.parametrize("change", ["added", "corrected"])
def test_old_test_photos_stay_test_photos(photos, classes, change):
    kept = total = 0
    for seed in range(20):
        rng = Random(seed)
        drawn = [
            Example(Path(f"{n}.jpg"), {"label": str(n % classes)}) for n in range(photos * 11 // 10)
        ]
        rng.shuffle(drawn)
        old = new = drawn[:photos]
        if change == "added":
            new = drawn
        else:
            new = [
                replace(e, labels={"label": str(rng.randrange(classes))})
                for e in old[: photos // 10]
            ]
            new += old[photos // 10 :]
        before, after = (
            {e.path for e in assign_splits(examples, seed) if e.split == "test"}
            for examples in (old, new)
        )
        kept, total = kept + len(before & after), total + len(before)
    print(f"{kept} of {total} stay")
    assert kept >= 0.95 * total


@pytest.mark.parametrize("seed", range(8))
def test_copies_subjects_and_given_sets_chain_together(paths, tmp_path, seed):
    copy = tmp_path / "copy.jpg"
    chain = [
        Example(paths[0], {"label": "a"}),
        Example(copy, {"label": "a"}, None, "P"),
        Example(paths[1], {"label": "a"}, None, "p"),
    ]
    examples = chain + labelled(paths[2:], "aaa")
    divided = assign_splits(examples, seed, together=[paths[1:3], [paths[0], copy]])
    assert len({example.split for example in divided[:4]}) == 1


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"train": 5, "val": 6, "test": 7}, [5, 6, 7]),
        ({"train": 85, "test": 7}, [70, 15, 7]),
        ({"train": 85, "val": 7}, [70, 7, 15]),
        ({"train": 100}, [70, 15, 15]),
        ({None: 85, "test": 7}, [70, 15, 7]),
        ({None: 4, "train": 5, "val": 6, "test": 7}, [9, 6, 7]),
    ],
)
def test_given_splits_are_honoured_and_completed(paths, given, expected):
    examples = labelled(paths, "a" * sum(given.values()), list(Counter(given).elements()))
    divided = assign_splits(examples, 0)
    assert counts(divided, "a") == pytest.approx(expected, abs=8)
    for split in given.keys() & {"val", "test"}:
        assert sum(example.split == split for example in divided) == given[split]
    assert {example for example in examples if example.split in ("val", "test")} <= set(divided)


def test_a_photo_with_no_split_follows_its_held_out_subject(paths):
    examples = labelled(paths, "aaaa", ["train", "val", "test", None])
    examples[2:] = [replace(example, subject="P") for example in examples[2:]]
    assert assign_splits(examples, 0)[3].split == "test"


def test_a_class_too_small_is_named(paths):
    with pytest.raises(InputError, match=r'Too few photos .*: "b" \(2 photos, 2 apart\)\.'):
        assign_splits(labelled(paths, "aaabb"), 0)
    one_person = [Example(path, {"label": "c"}, None, "P") for path in paths[10:20]]
    with pytest.raises(InputError, match=r'"c" \(10 photos, 1 apart\)'):
        assign_splits(labelled(paths, "aaa") + one_person, 0)


def test_a_class_that_is_never_trained_on_is_named(paths):
    with pytest.raises(InputError, match='No training photo has the label "b"'):
        assign_splits(labelled(paths, "aab", SPLITS), 0)


@given(st.lists(st.tuples(st.sampled_from([*SPLITS, None]), st.integers(0, 15)), max_size=40))
def test_leaving_out_what_leaks_leaves_no_leak_and_all_of_test(paths, rows):
    examples = labelled(paths[100:], "aaa") + [
        Example(path, {"label": "a"}, split, str(subject))
        for path, (split, subject) in zip(paths, rows, strict=False)
    ]
    copies = [paths[:2], paths[5:8]]
    out = leaking(examples, copies)
    assert bool(out) == bool(leaks(examples, copies))
    assert {example.split for example in out} <= {"train", "val"}
    assert not leaks(assign_splits([e for e in examples if e not in out], 0, copies), copies)


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("李 明", "李明", True),
        ("017", "17.0", True),
        ("Ｐ1", "p1", True),
        ("1-12", "11-2", False),
        ("1.10", "1.1", False),
        ("10", "1", False),
    ],
)
def test_a_subject_is_known_however_it_is_typed(paths, first, second, same):
    examples = [
        Example(paths[0], {"label": "a"}, "train", first),
        Example(paths[1], {"label": "a"}, "test", second),
    ]
    assert leaks(examples, []) == [examples] * same


def test_going_on_never_holds_out_a_person_whom_the_earlier_run_trained_on(paths):
    earlier = assign_splits(labelled(paths, "ab" * 100), 0)
    named = [replace(e, split=None, subject=f"P{n // 4}") for n, e in enumerate(earlier)]
    trained_on = {
        new.subject for new, old in zip(named, earlier, strict=True) if old.split == "train"
    }
    after = keeping_splits(named, earlier, 0, [])
    assert {e.split for e in after if e.subject in trained_on} == {"train"}
