"""Narrowing on all rows: around each effect, grow a cluster until every model that avoids it is rejected."""

from typing import NamedTuple

import numpy as np

from clusterinf.arrays import Floats, Ints
from clusterinf.errors import LARGEST_ALPHA
from clusterinf.families import Family
from clusterinf.inference.effects import Effects, beside_hidden_effects
from clusterinf.inference.partial import Chance
from clusterinf.inference.rivals import NEIGHBOURS, NO_RIVAL, Rival
from clusterinf.inference.totals import USUAL_ALPHA
from clusterinf.inference.witness import Evidence, Others, Witness
from clusterinf.trees.features import Features

# Shares of alpha. The rest is held back, because the other effects are chosen on the rows that test.
SPLITS_SHARE = 0.1
ANYWHERE_SHARE = 0.2
NEARBY_SHARE = 0.5

LARGEST_CLUSTER = 100
SETTLED = 1e-3  # a cluster stops growing at this p-value, or at alpha if that is smaller
UNBEATEN = 0.5
TEMPERATURE = 8.0  # flattens the likelihood of substitutes, so that their average follows the noise only a little
MOST_RECHOSEN = 8
PLAUSIBLE_LOSS = 10.0  # of deviance


class Chain(NamedTuple):
    """Nested clusters: the k-th holds the members of features[: k + 1]."""

    features: Ints
    pvalues: Floats
    rivals: list[Ints]  # for each cluster, the variables of the strongest model that avoids it
    sign: float


def narrow(family: Family, features: Features, effects: Effects, alpha: float) -> list[Chain]:
    effects = beside_hidden_effects(features, effects)
    p, scores = features.predictors.n_columns, effects.scores
    losses, witnesses = effects.search.swap_losses(effects.model), []
    for k, neighbours in enumerate(_neighbours(features, effects)):
        others = _other_effects(effects, losses, k, Chance.of(len(scores.residual), p))
        wider = effects.pool.including(features, neighbours).white
        witnesses.append(Witness(family, scores, wider, features, others, int(effects.places[k])))
    # An effect that beats every rival outright needs no share, and hands it on.
    contested = max(sum(_strongest(witness, 1)[0] > SETTLED for witness in witnesses), 1)
    return [_grow(effects, witness, contested, min(SETTLED, alpha)) for witness in witnesses]


def _other_effects(effects: Effects, losses: Floats, k: int, chance: Chance) -> Others:
    """Every effect but the k-th, each averaged with its substitutes.

    The search picked among the substitutes with the witness in the model, so the pick alone would flatter it.
    Variables that resemble the witness are left out of the averages: they are heard as its rivals.
    """
    pool, places, losses = effects.pool.white, np.delete(effects.places, k), np.delete(losses, k, axis=0)
    unrelated = np.abs(pool.correlations[effects.places[k]]) < chance.correlation

    def averages(largest_loss: float) -> Floats:
        weights = np.exp(-losses / (2 * TEMPERATURE)) * (unrelated & (losses < largest_loss))
        weights[np.arange(len(places)), places] = 1
        return (weights * np.sign(pool.correlations[places]) / weights.sum(axis=1, keepdims=True)) @ pool.values

    return Others(np.concatenate([averages(PLAUSIBLE_LOSS), effects.diffuse]), averages(np.inf), effects.hidden)


def _grow(effects: Effects, witness: Witness, contested: int, settled: float) -> Chain:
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
    nested = np.minimum.accumulate(pvalues)
    if nested[-1] <= LARGEST_ALPHA:
        size = 1 + np.argmax(nested <= max(USUAL_ALPHA, nested[-1]))
        tail = _against_another_model(effects, witness, np.array(places[:size]))
        nested = np.maximum(nested, min(tail * contested / NEARBY_SHARE, 1))
    return Chain(witness.pool.features[places], nested, rivals, witness.near.sign)


def _against_another_model(effects: Effects, witness: Witness, cluster: Ints) -> float:
    """The witness's p-value given a model in which the effects related to it are chosen afresh, without the cluster.

    With few rows, several quite different sparse models can fit as well, and the search saw only one of them.
    """
    places = effects.places
    closeness = np.abs(effects.pool.raw.correlations[witness.place, places])
    nearest = np.argsort(-closeness, kind="stable")[:MOST_RECHOSEN]
    related = nearest[closeness[nearest] > witness.near.chance.correlation]
    if len(related) < 2:
        return 0.0
    search, size, kept = effects.search, len(effects.model), np.delete(places, related).tolist()
    other = search.avoiding(witness.pool.start[cluster], witness.pool.stop[cluster], kept, size + 1)
    # Effects that hide each other show only together: they beat a model that loses more than they cost.
    cost = search.size_cost[size] / search.size_cost[size - len(related)]
    if other.rss > search.stepwise.fit(effects.model.tolist()).rss * cost:
        return 0.0
    return witness.tail_given(search.values[other.model])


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


def _neighbours(features: Features, effects: Effects) -> list[Ints]:
    """The variables closest to each effect, before and after adjusting for the others."""
    p, k, (raw, white, whitening) = features.predictors.n_columns, len(effects.places), effects.pool
    if len(raw.features) == len(features) or p <= NEIGHBOURS or not k:
        return [np.arange(p)] * k
    adjusted = np.linalg.pinv(np.concatenate([white.values[effects.places], effects.scores.adjusters])).T[:k]
    closeness = np.abs(features.products(np.concatenate([raw.values[effects.places], whitening(adjusted)]))[:, :p])
    nearest = np.argpartition(-closeness, NEIGHBOURS, axis=1)[:, :NEIGHBOURS]
    return list(np.hstack([nearest[:k], nearest[k:]]))
