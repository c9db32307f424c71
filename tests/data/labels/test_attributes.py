from pathlib import Path

import openpyxl
import pytest

from edge_tongue.data.example import Example
from edge_tongue.data.labels.constitutions import ATTRIBUTES, CLASSES, SIGNS, constitution
from edge_tongue.data.labels.tasks import find_tasks, label_indices
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.task import Task


def attribute_matrix(labels, *table):
    examples = [Example(Path(), {"label": label}) for label in labels]
    return find_tasks(examples, list(map(str, table)))[0]


@pytest.fixture
def table(tmp_path):
    def read(text, labels="ab"):
        (tmp_path / "m.csv").write_text(text, encoding="utf-8")
        return attribute_matrix(labels, tmp_path / "m.csv")

    return read


@pytest.mark.parametrize(
    "names",
    [
        "平和质 气虚质 阳虚质 阴虚质 痰湿质 湿热质 血瘀质 气郁质 特禀质",
        "平和質 氣虛體質 陽虛 陰虛質 痰濕質 濕熱質 瘀血质 氣鬱質 特稟質",
        "PingHe qì_xū yangxuzhi yinxu tanshi shire xueyu qiyu tebing",
        "neutral QI_DEFICIENCY YangDeficiency yin-deficiency-constitution phlegm-damp "
        "dampness-heat blood_stasis qi-stagnation inherited-special",
    ],
)
def test_the_names_of_the_nine(names):
    assert tuple(map(constitution, names.split())) == CLASSES


@pytest.mark.parametrize("label", ["血虚", "xuexu", "0", "1", "normal", "非平和质", "质"])
def test_other_labels_are_not_constitutions(label):
    assert constitution(label) is None


def test_the_built_in_matrix_and_a_subset_of_it():
    whole = attribute_matrix(reversed(CLASSES))
    assert (whole.classes, whole.attributes) == (list(CLASSES), list(ATTRIBUTES))
    for name, row in zip(whole.classes, whole.matrix, strict=True):
        assert {a for a, value in zip(ATTRIBUTES, row, strict=True) if value} == set(SIGNS[name])
    assert attribute_matrix(["Damp-heat", "Gentleness"]).matrix == [
        whole.matrix[0],
        whole.matrix[5],
    ]


@pytest.mark.parametrize("labels", [["平和质", "气虚质", "血虚"], ["Gentleness", "Qi-defficiency"]])
def test_a_stray_among_constitutions_is_named(labels):
    with pytest.raises(InputError, match=f'but not "{labels[-1]}"'):
        attribute_matrix(labels)


@pytest.mark.parametrize("classes", [["2", "10"], ["平和质", "非平和质"]])
def test_other_classes_get_the_identity(classes):
    assert attribute_matrix(classes[::-1]) == Task("label", classes, classes, [[1, 0], [0, 1]])


@pytest.mark.parametrize(
    "text",
    [
        "class,red,dry\nb,1,0.5\nunused,1,1\na,0,1",
        "Signs;2024\n\n;red;dry\nB;1;0,5\nA;;√\n",
        "No.,red,dry,class,remark\n1,yes,5e-1,b,rare\n2,no,yes,a,",
    ],
)
def test_a_user_s_table(table, text):
    assert table(text) == Task("label", ["b", "a"], ["red", "dry"], [[1, 0.5], [0, 1]])


def test_a_table_may_name_constitutions_in_another_language(table):
    matrix = table("体质,红,干\n阴虚质,0,1\n湿热质,1,0", ["Damp-heat", "Yin-deficiency"])
    assert matrix.classes == ["Yin-deficiency", "Damp-heat"]


def test_classes_may_be_numbers(table):
    assert table("red,dry,class\n1,0,0\n0,1,1", "01").attributes == ["red", "dry"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("class,red,dry\na,1,0", 'no row for the label "b"'),
        ("class,red,dry\na,1,0\nb,1,0", '"a" and "b"'),
        ("class,red,dry\na,1,0\nb,1,1", '"a" and "b"'),
        ("class,red,dry\na,1,0\nb,0,0", '"a" and "b"'),
        ("class,red,dry\na,1,0\nb,0,nan", 'row 3: "dry" is "nan"'),
        ("class;red;dry\na;1;0\nb;0;1,000", 'row 3: "dry" is "1,000"'),
        ("class,red,dry\na,1,0\nb,0", 'row 3: "dry" is ""'),
        ("class,red,dry\na,1,0\nb,0,1\na,1,1", "rows 2 and 4"),
        ("class,red,red\na,1,0\nb,0,1", '"red" twice'),
        ("a,1,0\nb,0,1", "should be a header"),
    ],
)
def test_a_fault_in_the_table_is_named(table, text, words):
    with pytest.raises(InputError, match=f"m.csv.*{words}"):
        table(text)


def test_a_spreadsheet_error_is_not_a_zero(tmp_path):
    book = openpyxl.Workbook()
    for row in ["class", "red", "dry"], ["a", 1, "#DIV/0!"], ["b", 0, 1]:
        book.active.append(row)
    book.save(tmp_path / "m.xlsx")
    with pytest.raises(InputError, match='row 2: "dry" is "#DIV/0!"'):
        attribute_matrix("ab", tmp_path / "m.xlsx")


def test_labels_are_matched_to_a_model_s_classes():
    examples = [Example(Path("/a.jpg"), {"label": label}) for label in ("White", "气虚", "white")]
    assert label_indices(examples, [Task("label", ["Qi-deficiency", "white"])])[:, 0].tolist() == [
        1,
        0,
        1,
    ]
    with pytest.raises(InputError, match='no class "气虚"'):
        label_indices(examples, [Task("label", ["white"])])
