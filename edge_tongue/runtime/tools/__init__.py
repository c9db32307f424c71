"""The commands that work on a bundle, for the installed program and for a board."""
