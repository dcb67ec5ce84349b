import io
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import kmapp
from kmapp.errors import InputError
from kmapp.io import limits, read_table

FRAME = pd.DataFrame({"q1": [1.0, 2.0, 9.0, 1.0], "note": ["a", "é", "", "d"], "w": [0.5, 2.0, 1.0, 3.0]})
ANSWERS = {1: "Ja", 2: "Nein", 9: "Weiß nicht"}


def written(tmp_path, write=pyreadstat.write_sav, frame=FRAME, **options):
    write(frame, path := tmp_path / "survey", column_labels={"q1": "Do you  drive?"}, **options)
    return path.read_bytes()


@pytest.mark.parametrize(
    ("write", "options"),
    [
        (pyreadstat.write_sav, {"variable_value_labels": {"q1": ANSWERS}}),
        (pyreadstat.write_sav, {"variable_value_labels": {"q1": ANSWERS}, "compress": True}),
        (pyreadstat.write_dta, {"variable_value_labels": {"q1": ANSWERS}}),
        (pyreadstat.write_xport, {}),
    ],
)
def test_codes_and_labels_are_read_within_the_limits(write, options, tmp_path, monkeypatch):
    table = read_table(data := written(tmp_path, write, **options))
    assert table.frame["q1"].tolist() == [1, 2, 9, 1] and table.frame["note"].fillna("").tolist() == ["a", "é", "", "d"]
    field = table.schema.by_name["q1"]
    assert field.label == "Do you drive?" and field.value_labels == (ANSWERS if options else {})
    monkeypatch.setattr(limits, "MAX_CELLS", 11)
    with pytest.raises(InputError, match="limit"):
        read_table(data)


def test_a_file_in_a_zip_keeps_its_labels_and_one_cut_short_is_refused(tmp_path):
    data, packed = written(tmp_path), io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("wave.sav", data)
        archive.writestr("questionnaire.txt", "long " * 999)
    assert read_table(packed.getvalue()).schema.by_name["q1"].label == "Do you drive?"
    for length in (20, 300, len(data) - 9):
        with pytest.raises(InputError, match="SPSS file cannot be read"):
            read_table(data[:length])


@pytest.mark.parametrize(("width", "slots"), [(3, 1), (20, 3), (255, 32), (600, 76)])
def test_the_declared_weight_is_found_after_text_of_any_width(width, slots, tmp_path):
    data = bytearray(written(tmp_path, frame=FRAME.assign(note="x" * width)))
    assert int.from_bytes(data[68:72], "little") in (slots + 2, 0)  # the file's own count of a row's slots
    data[76:80] = (slots + 2).to_bytes(4, "little")
    assert [field.name for field in read_table(data).schema.fields if getattr(field, "is_weight", False)] == ["w"]


def test_a_list_of_codes_is_no_decimal_and_a_labelled_text_is_its_label(tmp_path):
    frame = FRAME.assign(note=["1,2", "1,2,5", "3", "4"], sex=["m", "f", "m", "f"])
    table = read_table(written(tmp_path, frame=frame, variable_value_labels={"sex": {"m": "Man", "f": "Woman"}}))
    assert table.frame["note"].tolist() == frame["note"].tolist() and not table.notices
    assert table.frame["sex"].tolist() == ["Man", "Woman"] * 2


def test_rows_are_written_for_spss_with_their_labels(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"q1": rng.choice([1.0, 2.0, 9.0, -1.0, 98.0], 40), "x": rng.random(40), "y": rng.random(40)})
    missing = {"q1": [-1, {"lo": 97, "hi": 99}]}
    data = written(tmp_path, frame=frame, variable_value_labels={"q1": ANSWERS}, missing_ranges=missing)
    result = kmapp.analyze(data, k=2, labels={"x": "Height"}, derive={"x + y": "x + y", "X": "2 * x"})
    kmapp.write_table(result.labelled(), tmp_path / "out.sav")
    back, about = pyreadstat.read_sav(tmp_path / "out.sav", user_missing=True)
    assert back["q1"].tolist() == frame["q1"].tolist() and back["segment"].tolist() == (result.segments + 1).tolist()
    assert about.variable_value_labels["q1"] == ANSWERS and len({name.lower() for name in back}) == back.shape[1]
    labels = about.column_names_to_labels
    assert (labels["q1"], labels["x"], labels["x_y"]) == ("Do you drive?", "Height", "x + y")
    assert read_table(tmp_path / "out.sav").schema.by_name["q1"].missing_codes == (-1, 97, 98, 99)


def test_the_questions_of_qualtrics_and_surveymonkey():
    rows = "".join(f"{at},{at % 5 + 1},{at % 3 + 1},{at % 4 + 1}\n" for at in range(20))
    keys = ",".join(f'"{{""ImportId"":""QID{j}""}}"' for j in range(4))
    qualtrics = read_table(f"id,Q1_1,Q1_2,Q2\nID,Rate - Tea,Rate - Jam,Age\n{keys}\n{rows}".encode())
    assert [field.label for field in qualtrics.schema.fields] == ["ID", "Rate - Tea", "Rate - Jam", "Age"]
    monkey = read_table(f"Respondent ID,How good is it?,,Your age\n,Tea,Jam,Response\n{rows}".encode())
    labels = [field.label for field in monkey.schema.fields]
    assert labels == ["Respondent ID", "How good is it? - Tea", "How good is it? - Jam", "Your age"]
    assert not any(field.label for field in read_table(f"id,a,b,c\n,kg,cm,m\n{rows}".encode()).schema.fields)
