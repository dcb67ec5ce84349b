from kmapp.io.summary import describe_reading, summarise_columns


def test_columns_and_decisions_in_words(read):
    table = read("Title\nid;area;spend;day;void\nA;N;1,5 €;2024-01-02;\nB;N;n/a;2024-03-04;\nC;S;4 €;;\nD;N;4 €;;\n")
    assert summarise_columns(table).to_numpy().tolist() == [
        ["id", "Text", 0, 4, "All different, such as A", []],
        ["area", "Text", 0, 2, "N (75%), S (25%)", [3, 1]],
        ["spend", "Number", 1, 2, "€1.50 to €4; median €4", [1, 2]],
        ["day", "Date", 2, 2, "2024-01-02 to 2024-03-04", []],
        ["void", "Number", 4, 0, "", []],
    ]
    assert describe_reading(table.decisions) == {
        "Encoding": "utf-8",
        "Separator": "semicolon",
        "Decimal mark": "comma",
        "Header": "line 2",
        "Skipped": "1 row",
        "Unreadable": "1 cell",
    }
