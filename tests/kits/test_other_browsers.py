"""The page in the engines of Firefox and Safari."""

import pytest

from tests.kits.browsers import in_browser
from tests.kits.expectations import assert_read_as_python_does


@pytest.mark.slow
@pytest.mark.parametrize("name", ["Firefox", "WebKitGTK"])
def test_the_page_answers_for_files_and_for_a_camera(name, page_bundle, saved_photos, photo):
    # Both show a JPEG that is cut short as far as it goes.
    files = [file for file in saved_photos if file.name != "broken-cut.jpg"]
    result = in_browser(name, page_bundle, files, live=photo)
    assert_read_as_python_does(page_bundle, files, result["answers"])
    tasks = [(task["label"], task["sure"]) for task in result["camera"]["tasks"]]
    assert tasks == [("red", True), ("yellow", False)], result["advice"]
