"""The verdict on the test split is shown wherever the bundle goes, and never overstated."""

import pytest

import edge_tongue
from edge_tongue.compiler import gating


@pytest.fixture
def spoil_test(monkeypatch):
    """``spoil_test(n)`` gives FP32 another answer for n test photos, as a bad graph would have."""

    def spoil(photos):
        held_out = gating.held_out

        def spoiled(*arguments):
            sample = held_out(*arguments)
            sample.reference.probabilities[:photos] = sample.reference.probabilities[
                :photos, [1, 2, 0]
            ]
            return sample

        monkeypatch.setattr(gating, "held_out", spoiled)

    return spoil


def test_a_miss_on_test_is_in_verify_and_the_readme(spoil_test, run_of, tmp_path):
    spoil_test(1)
    edge_tongue.export(run_of("rwa"), target="mobile", out=tmp_path / "b", precision="fp32")
    assert "missed on test: mean shift" in str(edge_tongue.verify(tmp_path / "b"))
    assert "missed on test: mean shift" in (tmp_path / "b/README.md").read_text()


def test_a_real_miss_writes_no_bundle(spoil_test, command, run_of, tmp_path):
    spoil_test(9)
    options = "--target", "mobile", "--precision", "fp32", "--out", tmp_path / "b"
    done = command("export", run_of("rwa"), *options)
    assert (done.returncode, list(tmp_path.iterdir())) == (1, [])
    assert "missed on test" in done.stderr


def test_a_student_is_not_confirmed_by_its_own_fp32(released, tmp_path):
    folder = released(2)
    exported = edge_tongue.export(
        folder / "run",
        target="mobile",
        out=tmp_path / "b",
        precision="fp32",
        data=folder / "photos",
    )
    assert exported.parity["fp32"].confirmed
    assert exported.verdict.endswith("parity with its teacher unconfirmed")
