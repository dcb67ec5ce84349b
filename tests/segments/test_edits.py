import numpy as np

from kmapp.segments.edits import Edits

THEN = np.repeat([0, 1, 2], [68, 35, 50])


def test_a_name_does_not_title_a_segment_that_is_mostly_other_rows():
    edits = Edits().remarked(THEN, 1, "Regulars", None)
    assert edits.placed(np.repeat([0, 1], [103, 50])) == {}
    assert list(edits.placed(np.repeat([0, 2, 1], [60, 43, 50]))) == [2]


def test_a_note_alone_does_not_displace_a_name():
    edits = Edits().remarked(THEN, 0, "Regulars", None)
    noted = Edits().remarked(np.repeat([0, 1], [100, 53]), 0, None, "Call them").remarks
    (placed,) = Edits((*noted, *edits.remarks)).placed(np.repeat([0, 1], [103, 50])).values()
    assert placed.name == "Regulars"


def test_a_lost_remark_that_is_given_to_a_segment_keeps_both_notes():
    now = np.repeat([0, 1], [103, 50])
    edits = Edits().remarked(THEN, 1, "Regulars", "Call them").remarked(now, 1, "Lapsed", "Write first")
    (remark,) = edits.given_to(now, 1, edits.remarks[0]).remarks
    assert (remark.written, remark.cluster) == ({"name": "Regulars", "note": "Write first\nCall them"}, 1)
