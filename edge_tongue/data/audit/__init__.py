"""Finds duplicates and other problems in labelled photos."""
