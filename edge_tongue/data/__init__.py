"""Labelled photos, their tasks and their splits."""
