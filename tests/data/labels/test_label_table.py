import csv
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_tongue.data.labels.read import Columns, MissingPhotos, read_examples
from edge_tongue.runtime.errors import InputError

CLEAN = [("a.jpg", "white"), ("b.jpg", "yellow")]


@pytest.fixture
def read(files):
    """Reads a table that lies beside images/a.jpg, b.jpg and c.jpg."""
    folder = files("images/a.jpg", "images/b.jpg", "images/c.jpg")

    def read(content, **options):
        (folder / "t.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_examples(folder / "t.csv", Columns(**options))

    return read


def pairs(examples):
    return [(example.path.name, example.label) for example in examples]


def workbook(merge=None, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        if merge:
            sheet.merge_cells(merge)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        "image,label\nimages/a.jpg,white\nimages/b.jpg,yellow",
        '"ImageName" , "Class" \r\n "A.JPG" , white \r\n\r\n,\r\nb , yellow\r\n',
        "sep=;\nStudy 3, spring\n\nimage_path;weight;label\na.jpg;1,5;white\nb.jpg;2,5;yellow",
        "File:,export\n序号,文件名,体质\n1,a,white\n2,b,yellow",
        "image\tlabel\rD:\\study\\images\\a.jpg\twhite\r.\\images\\b.jpeg\tyellow",
        "image,label\na,white\nc,NA\nimage,label\ngone,\nc,-\nb,yellow\na.jpg,White",
        "a.jpg,white\nb.jpg,yellow",
        "a,white\nb,yellow",
        "shot,coating\na,white\nb,yellow",
        ",id,age,coating,notes\n0,a,31,white,\n1,b,45,yellow,retaken",
        "image_name,image_path,label\na,images/a.jpg,white\nb,images/b.jpg,yellow",
        "image,sex,white,yellow\na,1,1,0\nb,1,,1.0",
        "image,white,yellow\na,TRUE,FALSE\nb,FALSE,TRUE",
    ],
)
def test_a_table_as_people_save_it_reads_as_a_clean_one(read, text):
    assert pairs(read(text)) == CLEAN


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("labels", [("白", "黄"), ("黄腻苔", "黄腻苔"), ("正常", "异常")])
def test_chinese_labels_under_an_english_header(read, encoding, labels):
    text = "image,label\r\na.jpg,{}\r\nb.jpg,{}\r\n".format(*labels)
    assert tuple(example.label for example in read(text.encode(encoding))) == labels


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "is empty"),
        ("image,label\n", "a header and no rows"),
        ("image\na.jpg\n", "has one column"),
        ("image,label\na,NA", 'no labels under "label"'),
        ("image,label\na,x\n,y", "row 3, has a label and no photo"),
        ("image,label\na,x\nimages/a.jpg,y", 'rows 2 and 3, give .*a.jpg two labels: "x", "y"'),
        ("image,label,split\na,x,train\na,x,test", "two splits"),
        ("image,label,split\na,x,trian", 'row 2: the split "trian"'),
        ("image,label\na,pale, wet", "row 2, has more cells than the header"),
        ('image,label,note\na,x,"open\nb,y,\nc,y,', "row 2: .* quote"),
        ("image,coating,body\na,x,y", '"coating", "body"[?] .*\n.*--label-column'),
        ("image,label,diagnosis\na,x,y", '"label", "diagnosis"[?]'),
        ("front,back,label\na.jpg,b.jpg,x", '"front", "back"[?] .*--image-column'),
        ("image,label,patient,case\na,x,1,2", '"patient", "case"[?] .*--subject-column'),
        ("image,x,y\na,1,0\nb,1,1", "\n  --label-column x --label-column y$"),
        ("image,x,y\na,1,0\nb,0,1\nc,2,0", 'row 4: the one-hot column "x" holds "2"'),
        ("image,label\na,foncé\nb,rosé\n".encode("cp1252"), "CSV UTF-8.*--encoding"),
        (b"PK\x03\x04 cut short", "not a workbook"),
    ],
)
def test_a_fault_or_a_real_choice_is_named(read, text, words):
    with pytest.raises(InputError, match=f"t.csv.*{words}"):
        read(text)


def test_options_answer_the_questions(read):
    text = "front,back,coating,body,who,x,y\na.jpg,b.jpg,white,dark,P1,0,1"
    (example,) = read(text, image="Back", label="body", subject="who")
    assert (example.path.name, example.label, example.subject) == ("b.jpg", "dark", "P1")
    assert pairs(read(text, image="front", label="x,y")) == [("a.jpg", "y")]
    with pytest.raises(InputError, match=r'no column "colour" for --label-column.*"coating"'):
        read(text, label="colour")


def test_none_and_a_minus_sign_can_be_grades(read):
    assert [e.label for e in read("image,label\na,none\nb,-\nc,+")] == ["none", "-", "+"]


@pytest.mark.parametrize("grade", ["1+", "＋＋"])
def test_a_minus_sign_is_a_grade_beside_any_plus(read, grade):
    assert read(f"image,label\na,-\nb,{grade}")[0].label == "-"


def test_only_a_column_about_the_split_gives_it(read):
    assert not any(e.split for e in read("image,label,note\na,x,test\nb,y,\nc,y,"))
    with pytest.raises(InputError, match="would hold out most"):
        read("image,label,valid\na,x,1\nb,y,1\nc,y,0")
    with pytest.raises(InputError, match="external"):
        read("image,label,part2\na,x,train\nb,y,train\nc,y,external")


def test_a_case_number_does_not_hide_a_column_of_people(files):
    folder = files(*(f"{n}.jpg" for n in range(12)))
    rows = [f"{n}.jpg,{'xy'[n % 2]},C{n},B{n // 2}" for n in range(12)]
    (folder / "t.csv").write_text("\n".join(["image,label,case_id,病案号", *rows]), "utf-8")
    with pytest.raises(InputError, match="--subject-column '病案号'"):
        read_examples(folder / "t.csv", by_subject=True)


def test_splits_and_subjects_are_read(read):
    examples = read("图片,体质,数据集,患者编号\na,x,训练集,P1\nb,x,Validation,NA\nc,x,,P1")
    assert [(e.split, e.subject) for e in examples] == [
        ("train", "P1"),
        ("val", None),
        (None, "P1"),
    ]


def test_split_folders_count_in_a_table_too(read, files):
    files("train/d.jpg", "test/e.jpg")
    assert [e.split for e in read("image,label\nd,x\ne,x")] == ["train", "test"]


def test_constitutions_take_their_english_names(read):
    labels = [e.label for e in read("image,label\na,氣虛體質\nb,Qi Xu\nc,balanced")]
    assert labels == ["Qi-deficiency", "Qi-deficiency", "Gentleness"]


def test_one_hot_constitutions_are_found_among_other_columns(read):
    text = "image,bmi,smoker,平和质,气虚质,血虚\na,21,1,1,0,0\nb,25,1,0,1,0\nc,23,0,0,0,1"
    assert [example.label for example in read(text)] == ["平和质", "气虚质", "血虚"]


def test_a_mask_is_never_taken_for_its_photo(read, files):
    folder = files("masks/a.png", "masks/d.png")
    with pytest.raises(InputError, match=r"images/a.jpg.*masks/a.png.*--photos"):
        read("image,label\na,x")
    assert read("image,label\na,x", photos=folder / "images")[0].path == folder / "images/a.jpg"
    for name in "d.jpg", "images/d", "images/d.png", "patient7/a.jpg":
        with pytest.raises(MissingPhotos, match=name):
            read(f"image,label\n{name},x")


def test_missing_photos_are_named_together(read):
    with pytest.raises(MissingPhotos, match=r'row 3: "d\.jpg", "e"') as caught:
        read("image,label\na,平和\nd.jpg,平和\ne,平和")
    assert caught.value.names == ["d.jpg", "e"]
    assert pairs(caught.value.examples) == [("a.jpg", "Gentleness")]


def test_a_workbook_with_numbers_merged_cells_and_other_sheets(read, files):
    files("images/007.png", "images/008.png")
    rows = [["Tongues"], [], ["image", "label", "patient"], [7, 2, 31], [8, None, 32]]
    examples = read(workbook(merge="B4:B5", Notes=[["by", "lab 2"]], Labels=rows))
    assert pairs(examples) == [("007.png", "2"), ("008.png", "2")]
    assert examples[0].subject == "31"
    with pytest.raises(InputError, match='"Spring", "Autumn"'):
        read(workbook(Spring=rows, Autumn=rows))


@pytest.fixture(scope="module")
def shots(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shots")
    (folder / "舌 photos").mkdir()
    for number in range(12):
        (folder / "舌 photos" / f"Shot {number}.jpg").touch()
    return folder


@given(
    labels=st.lists(
        st.sampled_from(["薄白苔", "黄", "pale, wet", 'so "red"', "a;b", "=1+1", "7", "NA"]),
        min_size=1,
        max_size=11,
    ),
    header=st.sampled_from([("Image_Name", "label"), ("文件名", "体质"), ("shot", "coating")]),
    name=st.sampled_from(["舌 photos/Shot {}.jpg", "舌 photos\\Shot {}.jpg", " SHOT {} "]),
    title=st.lists(st.sampled_from([[], ["Study 3; spring, 2024"]]), max_size=3),
    swapped=st.booleans(),
    delimiter=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gbk", "xlsx"]),
)
def test_any_way_of_saving_gives_the_same_examples(
    shots, labels, header, name, title, swapped, delimiter, quoting, encoding
):
    labels = ["first", *labels]
    rows = [header, *((name.format(i), label) for i, label in enumerate(labels))]
    rows = title + [row[::-1] if swapped else row for row in rows]
    if encoding == "xlsx":  # where a leading = would make a formula
        labels = [label.lstrip("=") for label in labels]
        content = workbook(Labels=[[cell.lstrip("=") for cell in row] for row in rows])
    else:
        csv.writer(text := io.StringIO(), delimiter=delimiter, quoting=quoting).writerows(rows)
        content = text.getvalue().encode(encoding)
    (shots / "table").write_bytes(content)
    expected = [(f"Shot {i}.jpg", label) for i, label in enumerate(labels) if label != "NA"]
    assert pairs(read_examples(shots / "table")) == expected


@given(
    st.lists(st.sampled_from(["image", "label", "Shot 1", "1", *'\0\n\n,,;"/\\. ']), max_size=30)
)
def test_any_text_gives_examples_or_an_input_error(shots, pieces):
    (shots / "table").write_text("image,label\n" + "".join(pieces))
    try:
        assert all(e.path.is_file() and e.label for e in read_examples(shots / "table"))
    except InputError as error:
        assert str(shots / "table") in str(error)


def test_the_real_table(real_data):
    examples = read_examples(real_data / "tonguexpert" / "shape9.csv")
    assert len({example.label for example in examples}) == 9
    assert {example.split for example in examples} == {"train", "val", "test"}
