"""Reads labelled photos from class folders and label tables."""
