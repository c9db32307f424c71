import numpy as np
from PIL import Image

from edge_tongue.models.locator.layers import Layer, onto_view, render
from edge_tongue.models.locator.scenes import Scenes
from edge_tongue.models.locator.sources import TONGUE, Source, from_mask
from edge_tongue.runtime.image import resample


def test_labels_stay_on_the_tongue_however_it_is_staged():
    mask = np.zeros((120, 160), bool)
    mask[20:90, 30:95] = True
    green = from_mask(np.where(mask[..., None], (0, 255, 0), (90, 0, 90)).astype(np.uint8), mask)
    grey = Source(Image.new("RGB", (100, 100), "grey"))
    scenes = Scenes([[green, grey]], [[grey]], np.random.default_rng(0), drawings=2)

    overlaps, tongues = [], 0
    for scene in (scenes.compose() for _ in range(200)):
        view, label = map(np.asarray, render(scene.layers, 160))
        assert label.any() == scene.has_tongue
        tongues += scene.has_tongue
        seen, labelled = view[..., 1] - view[..., 0].astype(int) > 110, label == TONGUE
        if (seen & labelled).any():  # some tongues are drawn ones, which are not green
            overlaps.append((seen & labelled).sum() / (seen | labelled).sum())
    assert 100 < tongues < 150
    assert len(overlaps) > 0.85 * tongues
    assert np.percentile(overlaps, 10) > 0.85


def test_a_scene_is_sampled_as_inference_samples_a_photo():
    pixels = np.random.default_rng(0).integers(256, size=(256, 512, 3), dtype=np.uint8)
    layer = Layer(Image.fromarray(pixels), onto_view((0, 0, 1, 1)))
    view, _ = render([layer], 32, (64 / 512, 32 / 256, 288 / 512, 192 / 256))
    assert np.array_equal(view, resample.view(pixels, (64, 32, 288, 192), 32))
