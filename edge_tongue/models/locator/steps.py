"""The order of the locator's passes, as a table that the graph looks up.

The detector proposes two windows, and the state keeps the one that is not being inspected. The
result is always that of the last pass, so a rival is inspected before the best proposal. A step
whose name ends in AGAIN repeats the one before it in a better window.
"""

from enum import IntEnum, auto

import torch

from edge_tongue.runtime import locate


class Step(IntEnum):
    DONE = locate.DONE
    SEARCH = locate.SEARCH
    TRACK = locate.TRACK
    TRACK_AGAIN = auto()
    FIRST = auto()
    """The best proposal, with a second in reserve."""
    FIRST_AGAIN = auto()
    ONLY = auto()
    """A proposal with none in reserve."""
    RIVAL = auto()
    """The second proposal, if it is strong and large enough to be a second tongue."""
    RIVAL_AGAIN = auto()
    BESIDE_RIVAL = auto()
    """The best proposal, once the rival has proved to be a tongue."""
    BESIDE_RIVAL_AGAIN = auto()
    WHOLE = auto()
    """The whole photo, which may be a tight crop, or too dark or bright to show anything."""
    LAST = auto()


# The next pass looks at the surroundings of this one's box, at the other proposal, or everywhere.
_CLOSER, _OTHER, _ALL = (1, 0, 0), (0, 1, 0), (0, 0, 1)
_DONE, _LAST = (Step.DONE, _CLOSER), (Step.LAST, _CLOSER)
_SEARCH, _WHOLE, _RESERVE = (Step.SEARCH, _ALL), (Step.WHOLE, _ALL), (Step.ONLY, _OTHER)
_BESIDE_RIVAL = Step.BESIDE_RIVAL, _OTHER

NEXT = {
    # What follows if the window has no tongue, if it may have one and needs to be moved, if it
    # has one and needs to be moved, and if it fits one.
    Step.TRACK: (_SEARCH, *[(Step.TRACK_AGAIN, _CLOSER)] * 2, _DONE),
    Step.TRACK_AGAIN: (_SEARCH, _SEARCH, _SEARCH, _DONE),
    Step.FIRST: (_RESERVE, *[(Step.FIRST_AGAIN, _CLOSER)] * 2, _DONE),
    Step.FIRST_AGAIN: (_RESERVE, _LAST, _LAST, _DONE),
    Step.ONLY: (_WHOLE, _LAST, _LAST, _DONE),
    Step.RIVAL: (_RESERVE, *[(Step.RIVAL_AGAIN, _CLOSER)] * 2, _BESIDE_RIVAL),
    Step.RIVAL_AGAIN: (_RESERVE, _RESERVE, _BESIDE_RIVAL, _BESIDE_RIVAL),
    Step.BESIDE_RIVAL: (_RESERVE, *[(Step.BESIDE_RIVAL_AGAIN, _CLOSER)] * 2, _DONE),
    Step.BESIDE_RIVAL_AGAIN: (_RESERVE, _RESERVE, _DONE, _DONE),
    Step.WHOLE: (_DONE, _LAST, _LAST, _DONE),
}
EVENTS = 4

TABLE = torch.tensor(
    [
        [following, *window, step in (Step.BESIDE_RIVAL, Step.BESIDE_RIVAL_AGAIN)]
        for step in Step
        for following, window in NEXT.get(step, (_DONE,) * EVENTS)
    ],
    dtype=torch.float32,
)
"""Row ``EVENTS * step + event``: the next step, the weights of its three possible windows, and
whether another tongue has been seen."""
