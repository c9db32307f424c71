"""A column that could change the result is used, or asked about. It is never ignored in silence."""

import json
import shutil

import openpyxl
import pytest


@pytest.fixture
def check(command, drawn, tmp_path, monkeypatch):
    """``check({header: row number to cell}, *options)`` checks a table of the drawn photos."""
    photos = [shutil.copy(p, tmp_path / f"{n}.jpg") for n, p in enumerate(drawn.glob("train/*/*"))]
    monkeypatch.chdir(tmp_path)

    def run(columns, *options, encoding="utf-8"):
        columns = {"image": lambda n: f"{n}.jpg", "label": lambda n: "ab"[n % 2], **columns}
        columns = {header: cell for header, cell in columns.items() if cell}
        rows = [columns, *([str(cell(n)) for cell in columns.values()] for n in range(len(photos)))]
        (tmp_path / "t.csv").write_text("".join(",".join(row) + "\n" for row in rows), encoding)
        return command("check", "t.csv", "--json", *options)

    return run


def sizes(done):
    return {name: sum(n.values()) for name, n in json.loads(done.stdout)["split_counts"].items()}


@pytest.mark.parametrize("header", ["ID", "id", "病案号", "user_id", "编号", "xyz"])
def test_a_column_of_repeating_ids_is_asked_about(check, header):
    done = check({header: lambda n: f"P{n // 9}"})
    assert done.returncode == 2
    assert f'"{header}"' in done.stderr
    assert "--subject-column none" in done.stderr


def test_either_answer_about_subjects_is_taken(check):
    columns = {"user_id": lambda n: 100 + n // 9, "age": lambda n: 20 + n % 30}
    done = check(columns, "--subject-column", "user_id")
    assert [size % 9 for size in sizes(done).values()] == [0, 0, 0]
    assert 'Subject: "user_id". Split: none. Not used: "age".' in done.stderr
    done = check(columns, "--subject-column", "none")
    assert (done.returncode, json.loads(done.stdout)["subjects"]) == (0, 0)
    assert 'Not used: "user_id", "age".' in done.stderr


def test_other_columns_raise_no_question(check):
    columns = {"id": lambda n: n, "grade": lambda n: n % 4, "bmi": lambda n: 20.5 + n % 30}
    done = check(columns)
    assert done.returncode == 0
    assert 'Photo: "image". Label: "label". Subject: none.' in done.stderr


def test_a_column_of_splits_with_another_value_is_asked_about(check):
    columns = {"set": lambda n: ["train", "val", "test", "external"][n // 18]}
    done = check(columns)
    assert (done.returncode, '"external" under "set"' in done.stderr) == (2, True)
    assert sum(sizes(check(columns, "--split-column", "none")).values()) == 72


@pytest.mark.parametrize(
    "columns",
    [
        {"is_test": lambda n: int(n < 31)},
        {"isTrain": lambda n: n >= 31},
        {"test": lambda n: "yes" * (n < 31), "val": lambda n: "yes" * (n > 60)},
    ],
)
def test_yes_or_no_columns_give_the_split(check, columns):
    assert sizes(check(columns))["test"] == 31


@pytest.mark.parametrize(
    ("encoding", "names", "subject"),
    [("big5", ["紅舌", "淡舌"], "病歷號"), ("cp1252", ["rötlich", "blaß"], "patient")],
)
def test_a_named_encoding_is_used_and_printed(check, encoding, names, subject):
    columns = {"label": lambda n: names[n % 2], subject: lambda n: n // 2}
    done = check(columns, "--encoding", encoding, encoding=encoding)
    found = json.loads(done.stdout)
    assert (set(found["class_counts"]), found["subjects"]) == (set(names), 36)
    assert f"read as {encoding}" in done.stderr
    assert f'Classes: "{names[0]}", "{names[1]}"' in done.stderr


def test_an_encoding_that_was_guessed_is_printed_with_the_option(check):
    done = check({"label": lambda n: "红淡"[n % 2]}, encoding="gbk")
    assert all(part in done.stderr for part in ("gb18030", '"红", "淡"', "--encoding"))
    assert "no-such" in check({}, "--encoding", "no-such").stderr


def test_an_id_taken_as_the_label_gets_a_short_error(check):
    done = check({"label": None, "code": lambda n: f"{n}" + "x" * 500})
    assert done.returncode == 2
    assert "--label-column" in done.stderr
    assert len(done.stderr) < 1000


def test_the_question_about_the_label_names_the_likeliest_first(check):
    numbers = {f"q{k}": lambda n, k=k: n * k for k in range(1, 44)}
    done = check({"label": None, **numbers, "result": lambda n: ["cold", "hot"][n % 2]})
    assert 'is the label: "result", ' in done.stderr


def test_a_cell_far_from_the_table_is_refused_by_name(command, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["image", "label"])
    book.active["Z1048576"] = " "
    book.save(tmp_path / "t.xlsx")
    assert "reaches cell Z1048576" in command("check", tmp_path / "t.xlsx").stderr


def test_photos_in_a_format_that_is_not_read_are_named(command, drawn, bundle, tmp_path):
    data = shutil.copytree(drawn / "train", tmp_path / "data")
    for name in ("IMG_1.DNG", "IMG_2.CR3", "notes.txt"):
        (data / "Damp-heat" / name).touch()
    done = command("check", data, "--json", "--report", tmp_path / "page.html")
    assert [name[-9:] for name in json.loads(done.stdout)["skipped"]] == ["IMG_1.DNG", "IMG_2.CR3"]
    for done in (command("predict", bundle, data), command("locate", data)):
        assert "is not read: 2 (" in done.stderr
        assert "IMG_1.DNG" in done.stderr
