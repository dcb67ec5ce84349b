def press(app, label):
    next(button for button in app.button if button.label == label).click().run()
    return app.markdown[-1].value


def test_the_first_wrong_step_is_shown_and_checked_answers_are_kept(open_page):
    app = open_page("playground")
    app.query_params.update(sheet="7", exercise="4")
    app.run()
    assert any("A = 3, B = 6, C = 12, D = 13" in text.value.replace("\u00a0", " ") for text in app.markdown)
    for blank, typed in zip(app.text_input, ["4.5", "9", "1/2", "3", "7", "4/7"], strict=True):
        blank.set_value(typed)
    assert "first slip is in step 2 (The silhouette of D), at b" in press(app, "Check")
    assert "(10 + 7 + 1) / 3 = 6" in app.expander[0].markdown[0].value

    for number in (5, 4):
        app.number_input(key="homework-exercise").set_value(number).run()
    app.text_input[4].set_value("6")
    app.text_input[5].set_value("0,5")
    assert "Every step is right" in press(app, "Check") and not app.error
