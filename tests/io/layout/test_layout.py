import gzip

import pytest

from kmapp.errors import InputError
from kmapp.io import read_table

CLEAN = {"name": ["Ann", "Bo Li", "Cy", "Di"], "age": [31, 42, 53, 24], "spend": [1.5, 20.25, 3.0, 14.75]}
HEADER, ROWS = "name,age,spend\n", "Ann,31,1.5\nBo Li,42,20.25\nCy,53,3\nDi,24,14.75\n"
TEXT = HEADER + ROWS
FORMS = {
    "no last line break": TEXT.strip(),
    "windows": "\ufeff" + TEXT.replace("\n", "\r\n") + "\x1a",
    "old mac": TEXT.replace("\n", "\r"),
    "doubled returns": TEXT.replace("\n", "\r\r\n"),
    "tabs": TEXT.replace(",", "\t"),
    "bars": TEXT.replace(",", " | "),
    "semicolons and decimal commas": TEXT.replace(",", ";").replace(".", ","),
    "aligned": TEXT.replace(",", "    "),
    "blanks": TEXT.replace(",", " ").replace("Bo Li", '"Bo Li"'),
    "blanks of any length": TEXT.replace(",", " ").replace("Bo Li", '"Bo Li"').replace("Cy", " Cy ") + " ",
    "blanks under a title": "Customers\r\n\r\n" + TEXT.replace(",", " ").replace("Bo Li", '"Bo Li"'),
    "blanks and decimal commas": TEXT.replace(",", " ").replace("Bo Li", '"Bo Li"').replace(".", ","),
    "blank before a quote": TEXT.replace(",", ", ").replace("1.5", '"1.5"'),
    "sep line": "sep=:\n" + TEXT.replace(",", ":"),
    "title": "Customers, by age\n\n" + TEXT,
    "padded title": "Customers,,\n,,\n" + TEXT,
    "facts above": "Year,2024\nExported:,2024-03-01\nAuthor,Sales\n" + TEXT,
    "comments": "# made by a script, v2, today\n" + TEXT.replace("Cy", "# checked\nCy"),
    "units": HEADER + ",years,EUR\n" + ROWS,
    "dashes for units": HEADER + ",-,-\n" + ROWS,
    "ruled": HEADER + "----,---,-----\n" + ROWS,
    "groups above": ",Facts,\n" + TEXT,
    "questions below": HEADER + "Who are you?,How old are you?,What do you spend?\n" + ROWS,
    "totals": TEXT + "Total,150,39.5\n",
    "totals without a name": TEXT + ",150,39.5\n",
    "totals under any name": TEXT + "Everyone,150,39.5\n",
    "totals first": HEADER + "Total,150,39.5\n" + ROWS,
    "subtotals": TEXT.replace("Cy", "North total,73,21.75\nCy") + "South total,77,17.75\nGrand total,150,39.5\n",
    "average and notes": TEXT + "Average,37.5,9.875\n\nSource: our shop\n* estimated\n",
    "remarks between": TEXT.replace("Cy", "of which:,,\nThese two joined us last year,,\nCy"),
    "row count": TEXT + "(4 rows)\n",
    "header again": TEXT.replace("Cy", HEADER + "Cy"),
    "empty rows and columns": "\n" + "".join(f",{line},,\n,,,,,\n" for line in TEXT.splitlines()),
    "markdown": "| name | age | spend |\n|---|---|---|\n"
    + "".join(f"|{row.replace(',', '|')}|\n" for row in ROWS.splitlines()),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_saved_form_reads_as_the_clean_table(form, read, values):
    table = read(FORMS[form])
    assert values(table) == CLEAN
    assert not [notice for notice in table.notices if notice.warning]


def test_gzipped_text(values):
    assert values(read_table(gzip.compress(TEXT.encode()))) == CLEAN


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("utf-8", ["Zoë", "北京", "🙂"]),
        ("utf-16", ["Zoë", "北京", "Köln"]),
        ("cp1252", ["Müller", "Süd-Württemberg", "Café"]),
        ("gb18030", ["北京市", "上海市", "黑龙江省"]),
        ("cp932", ["東京都の会社", "おおさか", "カタカナ"]),
        ("cp1251", ["Москва", "Новосибирск", "Екатеринбург"]),
    ],
)
def test_encodings(encoding, words):
    table = read_table("".join(["place,x\n", *(f"{word},1\n" for word in words)]).encode(encoding))
    assert list(table.frame["place"]) == words
    assert table.decisions.encoding == encoding


def test_export_with_title_and_total_states_what_it_skipped(read):
    table = read(
        "Absatz je Land;;\n;;\nLand;Umsatz;Quote\nA;1.000,50;10,5%\nB;2.000,00;20%\nC;30,25;5%\nSumme;3.030,75;"
    )
    assert list(table.frame["Umsatz"]) == [1000.5, 2000, 30.25]
    assert table.units == {"Quote": "%"}
    found = table.decisions
    assert (found.separator, found.decimal, found.header_row, found.empty_rows) == (";", ",", 3, 1)
    assert [row[:2] for row in found.skipped] == [(1, "title"), (7, "totals")]
    assert any("totals (line 7)" in notice for notice in table.notices)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("price\n1.5\n1.7\n", {"price": [1.5, 1.7]}),
        ("price\n1,5\n1,75\n2\n", {"price": [1.5, 1.75, 2]}),
        ("name\nAnn Lee\nBo Li\n", {"name": ["Ann Lee", "Bo Li"]}),
        ("1.5,2\n3,4\n5,7\n", {"Column 1": [1.5, 3, 5], "Column 2": [2, 4, 7]}),
        ("1,5;2,5\n3,5;4,5\n", {"Column 1": [1.5, 3.5], "Column 2": [2.5, 4.5]}),
        ("Ann,1\nBo,2\n", {"Column 1": ["Ann", "Bo"], "Column 2": [1, 2]}),
        ("y,n\nn,n\ny,y\n", {"Column 1": ["y", "n", "y"], "Column 2": ["n", "n", "y"]}),
        ("land,1990,1991\nA,1,2\nB,3,5\n", {"land": ["A", "B"], "1990": [1, 3], "1991": [2, 5]}),
        ("0,1\n0.5,2\n3,4\n", {"0": [0.5, 3], "1": [2, 4]}),
        (",x\nA,1\nB,2\n", {"Column 1": ["A", "B"], "x": [1, 2]}),
        ("x,x,x (2)\n1,2,3\n", {"x": [1], "x (3)": [2], "x (2)": [3]}),
        ('"x" "y"\n"a" 1 2\n"b" 3 5\n', {"Column 1": ["a", "b"], "x": [1, 3], "y": [2, 5]}),
        ("1\t2\t7\n4\t\t5\t6\n7\t8\t3\n", {"Column 1": [1, 4, 7], "Column 2": [2, 5, 8], "Column 3": [7, 6, 3]}),
        ("a\tb\tc\n1\t\t3\n4\t5\t\n", {"a": [1, 4], "b": [None, 5], "c": [3, None]}),
        ("a b c\n1  3\n4 5 6\n", {"a": [1, 4], "b": [None, 5], "c": [3, 6]}),
        ("a b\n1 300\n4 5\n", {"a": [1, 4], "b": [300, 5]}),
        ("# x y\n1.5 2\n3 4\n", {"x": [1.5, 3], "y": [2, 4]}),
        ("land,2020\nA,1.5\nB,4\n", {"land": ["A", "B"], "2020": [1.5, 4]}),
        ("id,1,2,3\na,5,3,9\n", {"id": ["a"], "1": [5], "2": [3], "3": [9]}),
        ("x,y\n1,2\n2,4\n3,5\n6,11\n", {"x": [1, 2, 3, 6], "y": [2, 4, 5, 11]}),
        ("x,tags\n1,a;b\n2,c;d\n", {"x": [1, 2], "tags": ["a;b", "c;d"]}),
        ('x,say\n1,"a\nb, c"\n2,5" nail\n3,"Big" Al\n', {"x": [1, 2, 3], "say": ["a\nb, c", '5" nail', '"Big" Al']}),
        (
            ",Sales,,Cost,\nshop,Q1,Q2,Q1,Q2\nA,1,2,3,5\n",
            {"shop": ["A"], "Sales Q1": [1], "Sales Q2": [2], "Cost Q1": [3], "Cost Q2": [5]},
        ),
    ],
)
def test_headers_and_separators(text, expected, read, values):
    assert values(read(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "firm,sector,sales\nBP,Oil,10\nShell,Oil,12\nTotal,Oil,11\n",
        "name,age,height\nAnn,30,170\nBo,40,180\nMax,35,175\n",
        "land,x,y\nChad,1,2\nPeru,3,4\nZimbabwe,,\n",
        "name,x,y\nAnn,unknown,n/a\nBo,3,4\nCy,5,6\n",
        "colour,x\n#ff0000,1\n#00ff00,2\n#0000ff,4\n",
        "x,y\n1,1\n2,2\n3,3\n",
    ],
)
def test_rows_that_only_look_like_totals_or_notes_are_kept(text, read):
    table = read(text)
    assert len(table.frame) == 3 and not table.decisions.skipped


def test_a_row_with_a_stray_separator_is_neither_misread_nor_lost(read, values):
    table = read(TEXT.replace("Cy,53,3", "Cy,53,3,000"))
    assert values(table)["spend"] == [1.5, 20.25, None, 14.75]
    assert list(table.as_typed().iloc[2]) == ["Cy", "53", "3", "000"]
    assert any(notice.warning and "Line 4 has 4 cells" in notice for notice in table.notices)


def test_short_rows_and_remarks_keep_their_values(read, values):
    table = read(TEXT.replace("Cy,53,3", "Cy,53").replace("1.5", "1.5,checked"))
    assert values(table) == CLEAN | {"spend": [1.5, 20.25, None, 14.75], "Column 4": ["checked", None, None, None]}


def test_overrides(read, values):
    assert len(read(TEXT + "Total,150,39.5\n", footer_rows=0).frame) == 5
    assert len(read(TEXT, footer_rows=2).frame) == 2
    assert read(TEXT, header_row=0).frame.shape == (5, 3)
    assert list(read(TEXT, header_row=2).frame) == ["Ann", "31", "1.5"]
    assert len(read(TEXT, header_height=2).frame) == 3
    assert len(read(FORMS["questions below"], header_height=1).frame) == 5
    assert values(read(TEXT.replace(",", "~"), separator="~")) == CLEAN
    assert values(read(FORMS["tabs"], separator="tab")) == CLEAN
    assert read_table("x,y\nŁódź,1".encode("cp1250"), encoding="cp1250").frame["x"][0] == "Łódź"


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (b"", {}, "empty"),
        (b" \n,,\n", {}, "empty"),
        (b"a,b\n", {}, "no rows of values"),
        (b'a,b\n1,"open\n2,x\n3,y\n', {}, "Line 2 opens a quotation mark"),
        (b"a,b\n1,5,2,5\n3,5,4,5\n", {}, "Line 2 has 4 cells"),
        (b"age annual income\n31 20\n42 35\n", {}, "Line 2 has 2 cells where the table has 3"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", {}, "image is damaged"),
        (b"a,b\n1,\xe9\n", {"encoding": "utf-8"}, "Line 2 is not valid utf-8"),
        (b"a,b\n1,2\n", {"encoding": "klingon"}, "no encoding called"),
        (b"a,b\n1,2\n", {"header_row": 9}, "Line 9 holds no column names"),
        (b"a,b\n1,2\n", {"footer_rows": 1}, "only 1 row"),
        (b"a,b\n1,2\n", {"separator": "ab"}, "one character"),
    ],
)
def test_refusals_name_the_cause(data, options, message):
    with pytest.raises(InputError, match=message):
        read_table(data, **options)


def test_paths_and_open_files(tmp_path, values):
    path = tmp_path / "shop.xlsx"  # the content decides, not the name
    path.write_text(TEXT)
    assert read_table(path).name == "shop.xlsx"
    with path.open() as file:
        assert values(read_table(file)) == values(read_table(str(path))) == CLEAN
    for wrong in (tmp_path, tmp_path / "absent.csv"):
        with pytest.raises(InputError, match="cannot be opened"):
            read_table(wrong)


def test_the_digest_follows_content_and_reading(read):
    digests = [read(TEXT).digest, read(TEXT.replace("53", "54")).digest, read(TEXT, header_row=0).digest]
    assert len(set(digests)) == 3 and read(TEXT).digest == digests[0]


@pytest.mark.parametrize("header", ["", "review\n", "How did you find our service this time?\n"])
def test_a_text_on_each_line_is_one_column_whatever_its_commas(header):
    texts = [
        "The parcel came late, and the box was torn.",
        "Quick, friendly, and well worth the 1,200 that we paid",
        "Nothing at all to complain about this time",
        "The driver was rude, so we will not order again",
    ]
    frame = read_table((header + "\n".join(texts)).encode()).frame
    assert frame.shape == (4, 1) and frame.iloc[:, 0].tolist() == texts


@pytest.mark.parametrize("first", ["topic, remark\n", ""])
def test_sentences_beside_other_cells_are_still_a_table(first):
    lines = "".join(f"{at}, The parcel came late and the box was torn\n" for at in range(5))
    assert read_table((first + lines).encode()).frame.shape == (5, 2)
    assert read_table((first + lines).replace(", ", ",").encode()).frame.shape == (5, 2)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_long_file_whose_only_accent_comes_last(encoding):
    text = "name,spend\n" + "Smith,12\nMeyer,7\n" * 30_000 + "Müller,2\n"
    assert read_table(text.encode(encoding)).frame["name"].iloc[-1] == "Müller"


def test_a_question_names_the_blank_headers_that_it_spans(read):
    rows = "".join(f"{at},1,2,{at % 5},4,5,{at % 3},F\n" for at in range(20))
    names = ["id", "Food", "Food (2)", "Food (3)", "Shop", "Shop (2)", "Shop (3)", "Sex"]
    assert list(read("id,Food,,,Shop,,,Sex\n" + rows).frame) == names
    choices = read("id,Food,,,Shop,,,Sex\n,Pie,Tea,Jam,A,B,C,Response\n" + rows).frame
    assert list(choices)[1:5] == ["Food Pie", "Food Tea", "Food Jam", "Shop A"] and len(choices) == 20


@pytest.mark.parametrize("answers", [("1", "5"), ("Agree", "Disagree")])
def test_qualtrics_questions_and_import_ids_are_not_answers(read, answers):
    top = "StartDate,Progress,Q1,Q2\nStart Date,Progress,Do you like it?,Is it cheap?\n"
    top += ",".join(f'"{{""ImportId"":""QID{j}""}}"' for j in range(4)) + "\n"
    frame = read(top + "".join(f"2024-03-01,100,{answers[at % 2]},{answers[at % 3 > 0]}\n" for at in range(9))).frame
    assert list(frame) == ["StartDate", "Progress", "Q1", "Q2"] and len(frame) == 9
    assert len(read(top + "2024-03-01,100,1,2").frame) == 1


def test_years_between_codes_and_names_are_not_data(read):
    frame = read("code,A1,A2,A3\n,2021,2020,2020\nland,people,births,deaths\nA,5,1,2\nB,9,3,1\nC,8,2,2\n").frame
    assert list(frame) == ["land", "people", "births", "deaths"] and len(frame) == 3


def test_columns_under_no_group_keep_their_own_names(read):
    assert list(read(",,Old,New\nshop,age,x,x\nA,1,2,4\nB,3,5,9\n").frame) == ["shop", "age", "Old x", "New x"]


def test_a_first_answer_in_words_and_a_last_one_after_a_line_break_are_data(read):
    text = 'who,ok,a,b\nAnn,No,about ten,a few\nBo,No,1,2\nCy,Yes,3,5\n"Di\nLi",Yes,4,4\nEd,,,\n'
    assert len(read(text).frame) == 5


def test_words_beside_unnamed_row_numbers_have_a_header(read):
    assert list(read(",town,kind\n0,Rome,old\n1,Oslo,new\n2,Bern,old\n").frame) == ["Column 1", "town", "kind"]


def test_names_merged_down_a_header_of_three_rows(read):
    top = "area,people,people,people\narea,home,home,abroad\narea,m,f,m\n"
    assert list(read(top + "A,1,2,4\nB,3,5,9\nC,7,1,2\nD,2,2,8\n").frame) == ["area", "home m", "home f", "abroad m"]


def test_three_rows_of_groups(read):
    top = ",2023,,,,2024,\n,In,,Out,,In,\nshop,m,f,m,f,m,f\n"
    names = list(read(top + "A,1,2,3,5,8,9\nB,2,2,7,5,1,4\n").frame)
    assert names == ["shop", "2023 In m", "2023 In f", "2023 Out m", "2023 Out f", "2024 In m", "2024 In f"]
