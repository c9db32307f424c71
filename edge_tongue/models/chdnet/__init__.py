"""CHDNet: PCA filters and a classical classifier (Meng et al. 2017)."""
