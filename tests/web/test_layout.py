from itertools import pairwise

import pytest

from tradewind.model.errors import Invalid
from tradewind.web.layout import MOST_BOXES, arrange


def test_a_long_chain_whose_tasks_all_lead_to_its_end_runs_left_to_right():
    arrows = (*pairwise(range(1000)), *((box, 999) for box in range(998)))
    placed = arrange(((110, None),) * 1000, arrows)
    assert len(placed.arrows) == len(arrows)
    assert all(left.x + left.width < right.x for left, right in pairwise(placed.boxes))


def test_a_frame_holds_its_boxes_even_in_a_cycle():
    placed = arrange(((110, None), (110, 0), (150, 0)), ((0, 1), (1, 2), (2, 0)), ((110, None),))
    (frame,) = placed.frames
    held = [
        frame.x < box.x < frame.x + frame.width and frame.y < box.y < frame.y + frame.height
        for box in placed.boxes
    ]
    assert held == [False, True, True]


def test_a_graph_past_the_limit_is_refused():
    with pytest.raises(Invalid, match="at most 2,000 boxes"):
        arrange(((110, None),) * (MOST_BOXES + 1), ())
