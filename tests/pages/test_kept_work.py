def test_a_note_that_a_refit_leaves_without_a_segment_is_shown_whole_until_discarded(open_page, shoppers):
    app, note = open_page("profiles", shoppers, k=3), "Ring each of them before the spring sale, and not after it."
    app.workspace.edit(segment=3, note=note)
    app.workspace.change(k=1)
    assert any(note in element.proto.body for element in app.run().get("html"))
    next(button for button in app.button if button.label == "Discard").click().run()
    assert not app.workspace.analysis.edits.remarks
