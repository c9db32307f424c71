import pytest
import torch

from edge_tongue.models.locator.network import FAULTS, MASK, VIEW
from edge_tongue.models.locator.passes import Inspect
from edge_tongue.models.locator.steps import NEXT, Step
from edge_tongue.runtime.locate import MOST_PASSES
from edge_tongue.runtime.outcomes import Outcome


def most_passes(step):
    if step == Step.DONE:
        return 0
    if step == Step.SEARCH:
        return 1 + max(map(most_passes, (Step.FIRST, Step.ONLY, Step.RIVAL, Step.WHOLE)))
    return 1 + max((most_passes(following) for following, _ in NEXT.get(step, ())), default=0)


def test_every_order_of_passes_ends_within_the_callers_limit():
    assert most_passes(Step.TRACK) == MOST_PASSES


def inspect_off_centre(step, presence, colour=(200, 90, 100)):
    """A pass whose window fits the tongue badly, while the other proposal lies far from it."""
    logits = torch.full((1, 1, MASK, MASK), -9.0)
    logits[..., : MASK // 2, : MASK // 2] = 9
    decisions = torch.tensor([[presence] + [-9.0] * len(FAULTS)])
    return Inspect(lambda features, aspect: decisions)(
        logits,
        features=None,
        view=torch.tensor(colour).expand(1, VIEW, VIEW, 3),
        window=torch.tensor([100.0, 100, 300, 300]),
        frame=torch.tensor([1000.0, 500]),
        state=torch.tensor([step, 700.0, 100, 900, 300]),
    )


@pytest.mark.parametrize(("presence", "following"), [(8, Step.BESIDE_RIVAL), (0, Step.ONLY)])
def test_a_rival_that_no_window_fits_counts_if_it_is_surely_a_tongue(presence, following):
    assert inspect_off_centre(Step.RIVAL_AGAIN, presence)["next_state"][0] == following


@pytest.mark.parametrize(
    ("colour", "following"), [((9, 0, 0), Step.WHOLE), ((90, 0, 0), Step.LAST)]
)
def test_a_doubtful_tongue_gets_no_closer_look_in_a_black_view(colour, following):
    assert inspect_off_centre(Step.ONLY, 0, colour)["next_state"][0] == following


def test_two_tongues_are_refused_even_if_no_window_fits_the_second():
    seen = inspect_off_centre(Step.BESIDE_RIVAL_AGAIN, 8)
    assert (seen["next_state"][0], seen["status"]) == (Step.DONE, Outcome.SEVERAL_TONGUES)
