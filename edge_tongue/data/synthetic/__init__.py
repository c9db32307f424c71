"""Drawn tongues."""
