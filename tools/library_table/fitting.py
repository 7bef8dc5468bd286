"""Shares the measured times of some headers among all files."""

import numpy as np
from scipy.optimize import nnls

from .tracing import Graph, closure

TIMING_ERROR = 0.07  # of a measured time
TIMING_FLOOR = 500  # microseconds: the error of the shortest times
LEAST_COUNT = 100  # A feature that is rarer in every header, as `::` is in C, would be fitted to noise.
LIBRARY_ERROR = 2.0  # of the text's estimate, common to all files of a library
HEADER_ERROR = 0.25  # of the text's estimate of a typical header, made up of the errors of its files
LEAST_SHARE = 0.1  # of its estimate, that a file keeps


def fit_prices(graph: Graph, times: dict[str, int]) -> np.ndarray:
    """Returns the microseconds for each feature of the text that best explain the times, by relative error."""
    counts = np.array([sum(graph[key].counts for key in closure(graph, header)) for header in times])
    counts[:, counts.max(axis=0) < LEAST_COUNT] = 0
    measured = np.array(list(times.values()))
    errors = _errors(measured)
    return nnls(counts / errors[:, None], measured / errors)[0]


def corrected(graph: Graph, estimates: dict[str, float], times: dict[str, int], settled: dict[str, float]):
    """Returns one library's weights, moved as little as they can be from the estimates to agree with the times.

    Text does not show what a header instantiates, so <future> is dearer than it looks. This is the usual update of a
    Gaussian prior: a gap goes to the files that the headers with that gap have in common. `settled` holds the weights
    of the libraries that this one reads.
    """
    if not times:
        return estimates
    closures = [closure(graph, header) for header in times]
    reads = np.array([[key in files for key in estimates] for files in closures], float)
    measured = np.array(list(times.values()))
    own_times = measured - [sum(settled.get(key, 0) for key in files) for files in closures]

    prior = np.array(list(estimates.values()))
    variances = prior * HEADER_ERROR**2 * np.mean(np.abs(measured))
    covariance = (reads * variances).T + LIBRARY_ERROR**2 * np.outer(prior, reads @ prior)
    gaps = np.linalg.solve(reads @ covariance + np.diag(_errors(measured) ** 2), own_times - reads @ prior)
    weights = np.maximum(prior + covariance @ gaps, prior * LEAST_SHARE)
    return dict(zip(estimates, weights.tolist(), strict=True))


def _errors(measured: np.ndarray) -> np.ndarray:
    return TIMING_ERROR * np.abs(measured) + TIMING_FLOOR
