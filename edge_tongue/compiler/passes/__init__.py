"""Graph rewrites, one in each file."""
