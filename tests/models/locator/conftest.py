import pytest

from edge_tongue.assets import LOCATOR
from edge_tongue.runtime.engines.ort import OrtEngine


class CountingEngine(OrtEngine):
    passes = 0

    def run(self, inputs):
        self.passes += 1
        return super().run(inputs)


@pytest.fixture(scope="module")
def engine():
    """The shipped locator."""
    return CountingEngine(LOCATOR.read_bytes(), threads=1)
