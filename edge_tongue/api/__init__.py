"""The public functions. They only join the parts below them."""
