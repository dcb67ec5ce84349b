import io

import pandas as pd

SHOP = "Shop report\n\nname;spend;visits\n" + "".join(
    f"n{i};{i % 2 * 50 + i},5;{i % 2 * 30 + i % 7}\n" for i in range(20)
)
AMBIGUOUS = "x\ty\n" + "".join(f"{i % 2 * 50 + i + 1}.{101 + 2 * i}\t{i % 2 * 30 + i % 7}\n" for i in range(20))


def upload(app, name, data):
    return app.file_uploader[0].set_value((name, data if isinstance(data, bytes) else data.encode(), "text/csv")).run()


def frame(app):
    return app.workspace.analysis.table.frame


def words(app):
    return " ".join(element.value for element in (*app.markdown, *app.caption, *app.warning, *app.error))


def test_a_sample_opens_in_one_click_with_its_credit(open_page):
    app = open_page("data", None).button(key="sample:iris").click().run()
    assert frame(app).shape == (150, 5) and "Fisher" in words(app)


def test_an_upload_states_what_was_decided_and_takes_overrides(open_page):
    app = upload(open_page("data", None), "shop.csv", SHOP)
    assert list(frame(app)["spend"][:2]) == [0.5, 51.5]
    assert all(said in words(app) for said in ("semicolon", "line 3", "Shop report"))
    app.number_input(key="reading:footer_rows").set_value(2).run()
    assert len(frame(app)) == 18
    app.number_input(key="reading:header_row").set_value(99).run()
    assert len(frame(app)) == 18 and "Line 99" in words(app)


def test_pasted_cells(open_page):
    app = open_page("data", None)
    app.text_area(key="pasted").set_value(SHOP.replace(";", "\t"))
    app.button(key="read_pasted").click().run()
    assert app.workspace.analysis.table.name == "Pasted cells" and frame(app).shape == (20, 3)


def test_a_refused_file_leaves_the_table_open_and_can_be_overridden(open_page):
    app = upload(open_page("data"), "odd.tsv", AMBIGUOUS)
    assert "1.101" in app.error[0].value and frame(app).shape == (150, 5)
    app.selectbox(key="waiting:decimal").set_value(",").run()
    assert not app.error and frame(app)["x"][0] == 1101
    assert app.workspace.analysis.settings.reading.decimal == ","


def test_a_refused_file_can_be_discarded(open_page):
    app = upload(open_page("data"), "empty.csv", b"\n")
    assert app.error and not app.button(key="discard").click().run().error


def test_another_sheet(open_page):
    with pd.ExcelWriter(buffer := io.BytesIO()) as writer:
        for name, rows in (("First", 20), ("Second", 12)):
            pd.DataFrame({"x": [i % 2 * 9 + i / 7 for i in range(rows)]}).to_excel(writer, sheet_name=name, index=False)
    app = upload(open_page("data", None), "book.xlsx", buffer.getvalue())
    app.selectbox(key="reading:sheet").set_value("Second").run()
    assert len(frame(app)) == 12


def test_a_table_that_cannot_be_clustered_still_shows_its_rows_and_overrides(open_page):
    app = upload(open_page("data", None), "same.csv", "x,y\n1,2\n1,2\n1,2\n")
    assert app.error and len(app.dataframe[-1].value) == 3 and app.selectbox(key="reading:separator")


def test_the_columns_tab(open_page):
    app = open_page("data")
    app.workspace.view["tabs:data"] = "Columns"
    assert list(app.run().dataframe[-1].value["Type"]) == ["Number"] * 4 + ["Text"]


def test_the_encoding_is_picked_from_previews_of_the_header(open_page):
    rows = "".join(f"{i % 2 * 50 + i};{i % 7}\n" for i in range(20))
    app = upload(open_page("data", None), "pl.csv", f"Wartość;Ilość\n{rows}".encode("cp1250"))
    app.selectbox(key="reading:encoding").set_value("cp1252").run()
    assert list(frame(app)) == ["Wartoœæ", "Iloœæ"]
    [right] = [button for button in app.button if button.label.startswith("Wartość · Ilość")]
    assert list(frame(right.click().run())) == ["Wartość", "Ilość"]


def test_a_question_about_reading_is_answered_in_one_click_and_can_be_undone(open_page):
    rows = "".join(f"{i % 2 * 50 + i}.5,{1 + i % 12:02}/{1 + i % 11:02}/2024\n" for i in range(24))
    app = upload(open_page("data", None), "dated.csv", f"spend,joined\n{rows}")

    def answers():
        return [button for button in app.button if button.label == "Day first"]

    answers()[0].click().run()
    assert frame(app)["joined"][11] == pd.Timestamp("2024-01-12") and not answers()
    app.button(key="back").click().run()
    assert frame(app)["joined"][11] == "12/01/2024" and answers()
