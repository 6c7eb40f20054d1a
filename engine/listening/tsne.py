"""t-SNE (van der Maaten and Hinton 2008), with each point's repulsion summed over all others.

For a few thousand points that loop, in vectors, is several times faster than a library's tree.
"""

import numpy as np
from scipy import sparse

from engine import workers
from engine.arrays import Floats, Ints
from engine.jit import kernel
from engine.progress import Progress, quiet

PERPLEXITY = 30
START_SPREAD = 1e-4

_STAGES = (6, 0.5, 100), (1, 0.8, 200)  # the exaggeration, the momentum and the iterations
_HALVINGS = 24
_POINTS_PER_JOB = 640


def embed(vectors: Floats, points: Floats, progress: Progress = quiet, task: str = "") -> Floats:
    """Move the points of some vectors, in the plane, until like ones lie together."""
    wanted, points = affinities(vectors, min(PERPLEXITY, (len(vectors) - 1) / 3)), points.copy()
    done, total = 0, sum(iterations for *_, iterations in _STAGES)
    for exaggeration, momentum, iterations in _STAGES:
        step, gains = np.zeros_like(points), np.ones_like(points)
        for _ in range(iterations):
            slope = gradient(wanted, points, exaggeration)
            gains = np.where(step * slope < 0, gains + 0.2, np.maximum(gains * 0.8, 0.01))
            step = momentum * step - len(points) / exaggeration / 4 * gains * slope
            points += step
            # Exaggeration can draw few points into one, from which rounding would not let them out.
            points -= points.mean(axis=0)
            points *= max(1.0, START_SPREAD / float(points.std()))
            progress(task, (done := done + 1) / total)
    return points


def affinities(vectors: Floats, perplexity: float) -> sparse.csr_array:
    """Return the chance of each ordered pair, from each vector's 3 × perplexity nearest."""
    count, squares = len(vectors), np.einsum("ij,ij->i", vectors, vectors)
    kept = min(int(3 * perplexity) + 1, count - 1)

    def nearest_of(span: slice) -> tuple[Ints, Floats]:
        distances = squares - 2 * vectors[span] @ vectors.T  # less a constant in each row
        np.fill_diagonal(distances[:, span], np.inf)
        nearest = np.argpartition(distances, kept - 1, axis=1)[:, :kept].copy()
        return nearest, _chances(np.take_along_axis(distances, nearest, axis=1), perplexity)

    parts = workers.run(nearest_of, workers.spans(count, _POINTS_PER_JOB))
    nearest, chances = (np.concatenate(each).ravel() for each in zip(*parts, strict=True))
    given = sparse.csr_array((chances, nearest, np.arange(count + 1) * kept), (count, count))
    return sparse.csr_array((given + given.T) / (2 * count), dtype=np.float32)


def _chances(distances: Floats, perplexity: float) -> Floats:
    """Return each row's Gaussian weights, at the width that gives it the perplexity."""
    distances = distances - distances.min(axis=1, keepdims=True)
    distances /= distances.mean(axis=1, keepdims=True) + np.float32(1e-12)
    log_precision = np.zeros((len(distances), 1), np.float32)
    for halving in range(_HALVINGS):
        energies = distances * np.exp(log_precision)
        chances = np.exp(-np.minimum(energies, 60))
        sums = chances.sum(axis=1, keepdims=True)
        chances /= sums
        entropy = np.log(sums) + (chances * energies).sum(axis=1, keepdims=True)
        log_precision += np.sign(entropy - np.log(perplexity)) * 8 / 2**halving
    return chances


def gradient(wanted: sparse.csr_array, points: Floats, exaggeration: float = 1) -> Floats:
    """Return the slope of the divergence from `wanted` to the points' own affinities."""
    xy, forces = np.ascontiguousarray(points.T), np.empty((len(points), 5), np.float32)
    # Not on the pool, where each of the many iterations would wait behind a running chain.
    _forces(xy, wanted.indptr, wanted.indices, wanted.data, forces)
    return 4 * (exaggeration * forces[:, :2] - forces[:, 2:4] / forces[:, 4].sum())


@kernel
def _forces(xy: Floats, bounds: Ints, others: Ints, wanted: Floats, out: Floats) -> None:
    """Write, for each point, the pull, the push, and the summed closeness of the rest."""
    one = np.float32(1)
    for row in range(len(out)):
        x, y = xy[0, row], xy[1, row]
        pull_x = pull_y = push_x = push_y = total = np.float32(0)
        for link in range(np.uint64(bounds[row]), np.uint64(bounds[row + 1])):
            other = np.uint64(others[link])
            dx, dy = x - xy[0, other], y - xy[1, other]
            pull = wanted[link] / (one + dx * dx + dy * dy)
            pull_x, pull_y = pull_x + pull * dx, pull_y + pull * dy
        for j in range(xy.shape[1]):
            dx, dy = x - xy[0, j], y - xy[1, j]
            close = one / (one + dx * dx + dy * dy)
            total += close
            push_x, push_y = push_x + close * close * dx, push_y + close * close * dy
        out[row, 0], out[row, 1], out[row, 2] = pull_x, pull_y, push_x
        out[row, 3], out[row, 4] = push_y, total - one
