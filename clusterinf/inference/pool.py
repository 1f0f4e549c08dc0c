"""A pool of features with their correlations: the part of a wide design that a search looks at."""

from typing import NamedTuple

import numpy as np

from clusterinf.arrays import Floats, Ints
from clusterinf.trees.features import Features

POOL_SIZE = 1024
WHOLE_POOL_SIZE = 2048  # up to this many features, a pool holds them all


class Pool(NamedTuple):
    features: Ints  # -1 for a vector that is no feature
    values: Floats
    correlations: Floats  # single precision: they only choose what to test
    start: Ints  # each one's range in the order of the leaves
    stop: Ints

    @classmethod
    def near(cls, features: Features, targets: Floats) -> "Pool":
        """The features that correlate most with each row of `targets`."""
        nothing = np.empty(0, np.intp)
        empty = cls(nothing, np.empty((0, targets.shape[1])), np.empty((0, 0), np.float32), nothing, nothing)
        return empty.widened(features, targets)

    def widened(self, features: Features, targets: Floats) -> "Pool":
        if len(features) <= WHOLE_POOL_SIZE:
            return self.including(features, np.arange(len(features)))
        each = max(POOL_SIZE // len(targets), 32)
        return self.including(features, np.argpartition(-np.abs(features.products(targets)), each, axis=1)[:, :each])

    def including(self, features: Features, wanted: Ints) -> "Pool":
        missing = np.zeros(len(features) + 1, bool)  # the last entry is for -1
        missing[wanted], missing[self.features] = True, False
        fresh = np.flatnonzero(missing)
        if not len(fresh):
            return self
        return self.joined(fresh, features.values(fresh), features.start[fresh], features.stop[fresh])

    def joined(self, features: Ints, values: Floats, start: Ints, stop: Ints) -> "Pool":
        old, values = len(self.features), np.concatenate([self.values, values])
        single = values.astype(np.float32)
        correlations = np.empty((len(values), len(values)), np.float32)
        correlations[:old, :old] = self.correlations
        np.matmul(single[old:] / np.float32(values.shape[1]), single.T, out=correlations[old:])
        correlations[:old, old:] = correlations[old:, :old].T
        ranges = np.concatenate([self.start, start]), np.concatenate([self.stop, stop])
        return Pool(np.concatenate([self.features, features]), values, correlations, *ranges)
