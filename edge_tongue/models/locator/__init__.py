"""The locator, which finds the tongue and judges the photo, and its training data."""
