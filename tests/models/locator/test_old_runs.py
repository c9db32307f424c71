import numpy as np

from benchmarks.locator import released_locator
from edge_tongue.data.example import Example
from edge_tongue.runs.folder import load_run
from edge_tongue.runtime.engines.ort import OrtEngine
from edge_tongue.runtime.pipeline import cut_out


def test_a_run_of_an_earlier_release_crops_with_its_own_locator(released, engine):
    """The crops are compared, because that run's probabilities hardly depend on the box."""
    folder = released(2)
    run, path = load_run(folder / "run"), folder / "drawn.png"

    def crop_with(locator):
        photo, located = cut_out(path, run.preprocessing, locator)
        return run.preprocessing.crop(photo.pixels, located)

    crop = run.crops([Example(path)])[0]
    assert np.array_equal(crop, crop_with(OrtEngine(released_locator(), 1)))
    assert not np.array_equal(crop, crop_with(engine))
