"""The training loop and workflow that every model shares."""
