"""What the tests in Chromium do to the page."""


def ready(page):
    page.get_by_text("Ready. Photos stay").wait_for()


def visit(page, url):
    page.goto(url)
    ready(page)


def saved(page):
    page.locator("#about", has_text="works offline").wait_for(state="attached")


def choose(page, file):
    """What the page then shows, with the keys of a prediction."""
    page.set_input_files("#file", file)
    return page.evaluate("driver.shown(window)")


def headlines(page):
    page.locator(".headline").first.wait_for()
    return page.locator(".headline").all_inner_texts()
