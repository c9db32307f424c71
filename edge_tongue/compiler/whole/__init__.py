"""Joins the stage graphs into the one graph that a phone runs."""
