from edge_tongue.models.locator.steps import NEXT, Step
from edge_tongue.runtime.locate import MOST_PASSES


def most_passes(step):
    if step == Step.DONE:
        return 0
    if step == Step.SEARCH:
        return 1 + max(map(most_passes, (Step.FIRST, Step.ONLY, Step.RIVAL, Step.WHOLE)))
    return 1 + max((most_passes(following) for following, _ in NEXT.get(step, ())), default=0)


def test_every_order_of_passes_ends_within_the_callers_limit():
    assert most_passes(Step.TRACK) == MOST_PASSES
