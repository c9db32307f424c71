"""CHDNet's equations, one at a time, in float64 NumPy with nothing folded."""

import numpy as np


def patches(image, side):
    """(C, 32, 32) to (1024, C × side²): zero-padded, each channel's mean removed."""
    padded = np.pad(image, [(0, 0), (side // 2,) * 2, (side // 2,) * 2])
    rows = np.array([padded[:, y : y + side, x : x + side] for y, x in np.ndindex(32, 32)])
    return (rows - rows.mean((2, 3), keepdims=True)).reshape(1024, -1)


def pca(images, count, side):
    rows = np.concatenate([patches(image, side) for image in images])
    return np.linalg.svd(rows, full_matrices=False).Vh[:count]


def respond(image, filters):
    rows = patches(image, filters.shape[-1])
    return (filters.reshape(len(filters), -1) @ rows.T).reshape(-1, 32, 32)


def maps(crop, first, c):
    responses = respond(crop.transpose(2, 0, 1) / 255, first)
    if not c.nonlinear:
        return responses
    squashed = np.tanh(responses)
    return c.a * np.sqrt(squashed**2 + c.epsilon) + (1 - c.a) * np.log(1 + np.exp(squashed))


def features(crop, first, second, c):
    vectors = []
    for one in maps(crop, first, c):
        words = sum(2**k * (r > 1e-6) for k, r in enumerate(respond(one[None], second)))
        counts = [
            np.bincount(cell.ravel(), minlength=2**c.bits)
            for grid in ((1, 2, 4) if c.multiscale else (4,))
            for band in np.split(words, grid)
            for cell in np.split(band, grid, axis=1)
        ]
        vector = np.concatenate(counts).astype(float)
        vectors.append(c.sigma * vector / np.linalg.norm(vector) if c.dispersal else vector)
    if not c.normalization:
        return np.concatenate(vectors)
    normalized = []
    for i, vector in enumerate(vectors):
        near = vectors[max(i - c.window // 2, 0) : i + c.window // 2 + 1]
        divisor = (c.gamma + c.alpha * sum(other**2 for other in near)) ** c.beta
        normalized.append(np.divide(vector, divisor, out=np.zeros_like(vector), where=vector > 0))
    return np.concatenate(normalized)
