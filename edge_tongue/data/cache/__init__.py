"""Keeps what was computed from each photo on disk."""
