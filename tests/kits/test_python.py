"""Python's self-test, held to what the kits' are."""

from types import SimpleNamespace

from edge_tongue.runtime.bundle import Bundle
from edge_tongue.runtime.engines.backends import open_pipeline
from edge_tongue.runtime.errors import CheckFailed
from edge_tongue.runtime.selftest import self_test
from tests.kits.expectations import assert_a_box_may_round_either_way


def test_a_box_may_round_either_way(bundle, tmp_path):
    opened = Bundle(bundle)
    pipeline = open_pipeline(opened, threads=1)

    def replay(folder):
        unchecked = SimpleNamespace(folder=folder, read=lambda name: (folder / name).read_bytes())
        try:
            return {"vectors": self_test(unchecked, pipeline, opened.manifest.precision)}
        except CheckFailed as error:
            return {"error": str(error)}

    assert_a_box_may_round_either_way(replay, bundle, tmp_path)
