"""A last guard for nodes of the tree, on all rows. The halves hear only imitations found without swaps, for speed."""

import numpy as np
from scipy.special import stdtr

from clusterinf.arrays import Floats, Ints
from clusterinf.inference.effects import Effects
from clusterinf.inference.imitation import best_imitation
from clusterinf.inference.partial import Chance, cautious_t, residuals
from clusterinf.trees.tree import Tree

USUAL_ALPHA = 0.05  # where a guard is too costly to run for every level, it is aimed at the cluster of this one
IMITATION_SHARE = 0.5  # of alpha; the rest is held back for imitations that miss a part


def doubt_as_totals(tree: Tree, effects: Effects, nodes: Ints, pvalues: Floats) -> Floats:
    """The least p-value that each node may have, given that the one effect in it could be a total of outside ones."""
    pool, scores, places = effects.pool.raw, effects.scores, effects.places
    start, stop = tree.layout.start[nodes, None], tree.layout.stop[nodes, None]
    holds = (start <= pool.start[places]) & (pool.stop[places] <= stop)
    holds &= holds.sum(axis=1, keepdims=True) == 1
    signs = np.sign(effects.search.stepwise.fit(effects.model.tolist()).coef)
    floors, cost = np.zeros(len(nodes)), Chance.of(len(scores.residual), tree.n_leaves).cost
    for k, place in enumerate(places):
        holders = np.flatnonzero(holds[:, k])
        if not len(holders):
            continue
        aim = holders[np.lexsort((tree.sizes[nodes[holders]], pvalues[holders] > USUAL_ALPHA))[0]]
        outside = ((pool.stop <= start[aim]) | (pool.start >= stop[aim])) & (pool.stop - pool.start == 1)
        parts = best_imitation(pool.correlations, place, np.flatnonzero(outside), cost, None).parts
        if len(parts) < 2:
            continue
        model = np.concatenate(
            [scores.adjusters, effects.search.values[np.delete(effects.model, k)], pool.values[parts]]
        )
        t, df = cautious_t(*residuals(model, signs[k] * pool.values[place], scores.residual), scores.groups)
        has_part = ((start[holders] <= pool.start[parts]) & (pool.start[parts] < stop[holders])).any(axis=1)
        floors[holders[~has_part]] = min(stdtr(max(df, 1), -t) / IMITATION_SHARE, 1)
    return floors
