"""Narrowing on all rows: around each effect, grow a cluster until every model that avoids it is rejected."""

from typing import NamedTuple

import numpy as np

from clusterinf.arrays import Floats, Ints
from clusterinf.families import Family
from clusterinf.inference.effects import Effects
from clusterinf.inference.partial import Chance
from clusterinf.inference.pool import Pool
from clusterinf.inference.rivals import NEIGHBOURS, NO_RIVAL, Rival
from clusterinf.inference.witness import Evidence, Others, Witness
from clusterinf.lasso.selection import Scores
from clusterinf.trees.features import Features

# Shares of alpha. The rest is held back, because the other effects are chosen on the rows that test.
SPLITS_SHARE = 0.1
ANYWHERE_SHARE = 0.2
NEARBY_SHARE = 0.5

LARGEST_CLUSTER = 100
SETTLED = 1e-3  # a cluster stops growing at this p-value, or at alpha if that is smaller
UNBEATEN = 0.5
TEMPERATURE = 8.0  # flattens the likelihood of substitutes, so that their average follows the noise only a little
PLAUSIBLE_LOSS = 10.0  # of deviance


class Chain(NamedTuple):
    """Nested clusters: the k-th holds the members of features[: k + 1]."""

    features: Ints
    pvalues: Floats
    rivals: list[Ints]  # for each cluster, the variables of the strongest model that avoids it
    sign: float


def narrow(family: Family, scores: Scores, features: Features, effects: Effects, alpha: float) -> list[Chain]:
    p, pool = features.predictors.n_columns, effects.pool
    witnesses = []
    for k, neighbours in enumerate(_neighbours(features, scores, pool, effects.places)):
        others = _other_effects(effects, k, Chance.of(len(scores.residual), p))
        wider = pool.including(features, neighbours)
        witnesses.append(Witness(family, scores, wider, p, len(features), others, int(effects.places[k])))
    # An effect that beats every rival outright needs no share, and hands it on.
    contested = max(sum(_strongest(witness, 1)[0] > SETTLED for witness in witnesses), 1)
    return [_grow(witness, contested, min(SETTLED, alpha)) for witness in witnesses]


def _other_effects(effects: Effects, k: int, chance: Chance) -> Others:
    """Every effect but the k-th, each averaged with its substitutes.

    The search picked among the substitutes with the witness in the model, so the pick alone would flatter it.
    Variables that resemble the witness are left out of the averages: they are heard as its rivals.
    """
    pool, places, losses = effects.pool, np.delete(effects.places, k), np.delete(effects.losses, k, axis=0)
    unrelated = np.abs(pool.correlations[effects.places[k]]) < chance.correlation

    def averages(largest_loss: float) -> Floats:
        weights = np.exp(-losses / (2 * TEMPERATURE)) * (unrelated & (losses < largest_loss))
        weights[np.arange(len(places)), places] = 1
        return (weights * np.sign(pool.correlations[places]) / weights.sum(axis=1, keepdims=True)) @ pool.values

    return Others(np.concatenate([averages(PLAUSIBLE_LOSS), effects.diffuse]), averages(np.inf), effects.background)


def _grow(witness: Witness, contested: int, settled: float) -> Chain:
    least = _pvalue(witness.alone, contested)
    places, pvalues, rivals = [witness.place], [], []
    while True:
        pvalue, rival = _strongest(witness, contested)
        pvalues.append(max(pvalue, least))
        rivals.append(witness.pool.features[rival.places])
        if pvalue <= max(least, settled) or len(places) == LARGEST_CLUSTER:
            break
        places.append(witness.admit(rival))
    # An effect in a cluster is also in every larger one.
    return Chain(witness.pool.features[places], np.minimum.accumulate(pvalues), rivals, witness.near.sign)


def _strongest(witness: Witness, contested: int) -> tuple[float, Rival]:
    largest, strongest = 0.0, NO_RIVAL
    for rival in witness.near.strongest():
        if (pvalue := _pvalue(witness.against(rival), contested)) >= largest:
            largest, strongest = pvalue, rival
        if largest >= UNBEATEN:
            return 1.0, strongest
    return largest, strongest


def _pvalue(evidence: Evidence, contested: int) -> float:
    """Weighted Bonferroni over all the witnesses that could have rejected the model."""
    return min(evidence.tail / (ANYWHERE_SHARE * evidence.anywhere + NEARBY_SHARE * evidence.nearby / contested), 1.0)


def _neighbours(features: Features, scores: Scores, pool: Pool, effects: Ints) -> list[Ints]:
    """The variables closest to each effect, before and after adjusting for the others."""
    p, k = features.predictors.n_columns, len(effects)
    if len(pool.features) == len(features) or p <= NEIGHBOURS or not k:
        return [np.arange(p)] * k
    adjusted = np.linalg.pinv(np.concatenate([pool.values[effects], scores.adjusters])).T[:k]
    closeness = np.abs(features.products(np.concatenate([pool.values[effects], adjusted]))[:, :p])
    nearest = np.argpartition(-closeness, NEIGHBOURS, axis=1)[:, :NEIGHBOURS]
    return list(np.hstack([nearest[:k], nearest[k:]]))
