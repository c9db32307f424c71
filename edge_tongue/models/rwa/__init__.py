"""RWA, the reshaped wavelet attention network (Wen et al. 2024)."""
