import numpy as np

from edge_tongue.evaluation.occlusion import class_maps
from edge_tongue.runtime.task import Task


class Spots:
    """Says yes to the first task for red at the top left, and to the second for blue anywhere."""

    def run(self, inputs):
        crop = inputs["crop"][0].astype(float)
        yes = 1 / (1 + np.exp(2 - np.array([crop[:16, :16, 0].mean(), crop[..., 2].max()]) / 50))
        return {"probabilities": np.array([[1 - yes[0], yes[0], 1 - yes[1], yes[1]]])}


def test_each_tasks_map_marks_what_its_answer_rests_on():
    crop = np.zeros((64, 64, 3), np.uint8)
    crop[:16, :16, 0] = crop[40:48, 24:32, 2] = 255
    maps = class_maps(Spots(), crop, [Task(name, ["no", "yes"]) for name in ("red", "blue")])
    peaks = [np.unravel_index(found.values.argmax(), (8, 8)) for found in maps.values()]
    assert peaks == [(0, 0), (5, 3)]
    assert all(m.label == "yes" and m.lowest < 0.2 < 0.9 < m.probability for m in maps.values())
