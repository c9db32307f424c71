"""Finds, decodes and resamples photos."""
