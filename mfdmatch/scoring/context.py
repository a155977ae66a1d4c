"""What a pair's surroundings say about it: its rivals, and the neighbours that its two records share."""

import math
from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from mfdmatch._native import Array, helper, in_chunks, kernel
from mfdmatch.clustering.graph import Graph
from mfdmatch.scoring.network import Features

_RIVALS = ("least lead", "most lead", "least lead over the usual", "most lead over the usual")
_SHARED = ("best bridge", "agreed share", "share of the fewer", "disputed", "fewer others", "more others")
_DROPS = ("least drop above", "most drop above", "least drop below", "most drop below")
_CURVE = ("rise from the valley below", "fall to the valley above", "slope", "mass above")
_MOST_NEIGHBOURS = 200  # looked at for one pair, so that a hub costs no more than others
_BINS = 32
_CHUNK = 16_384


def named(of: str, names: Sequence[str], rows: Iterable[Array]) -> Features:
    return {f"{of}: {name}": row for name, row in zip(names, rows, strict=True)}


@kernel
def _standings(graph: Graph, scores: Array, floor: float, standings: Array, start: int, stop: int) -> None:
    for node in range(start, stop):
        best, second, total = floor, floor, 0.0
        for edge in graph.edges[graph.starts[node] : graph.starts[node + 1]]:
            score = max(floor, scores[edge])
            best, second, total = max(best, score), max(second, min(best, score)), total + score
        standings[node, 0], standings[node, 1] = best, second
        standings[node, 2] = (total + floor) / (graph.starts[node + 1] - graph.starts[node] + 1)


@kernel
def _margins(
    pairs: Array, scores: Array, floor: float, standings: Array, known: Array, out: Array, start: int, stop: int
) -> None:
    for edge in range(start, stop):
        a, b, score = pairs[edge, 0], pairs[edge, 1], np.float32(max(floor, scores[edge]))
        left, right = standings[a], standings[b]
        lead_a = score - (left[1] if score >= left[0] else left[0])
        lead_b = score - (right[1] if score >= right[0] else right[0])
        lead_a, lead_b = lead_a if known[a] else min(lead_a, lead_b), lead_b if known[b] else min(lead_a, lead_b)
        usual_a, usual_b = left[2] if known[a] else right[2], right[2] if known[b] else left[2]
        out[0, edge], out[1, edge] = min(lead_a, lead_b), max(lead_a, lead_b)
        out[2, edge], out[3, edge] = score - max(usual_a, usual_b), score - min(usual_a, usual_b)


def rivals(of: str, graph: Graph, scores: Array, floor: float, known: Array) -> Features:
    """Each pair's lead over its records' best other pair, and their usual one.

    A record is `known` if its own neighbours were searched for; for another, its partner stands in.
    """
    standings, out = np.empty((graph.size, 3), np.float32), np.empty((len(_RIVALS), len(scores)), np.float32)
    scores = scores.astype(np.float32, copy=False)
    in_chunks(partial(_standings, graph, scores, floor, standings), graph.size, 4 * _CHUNK)
    in_chunks(partial(_margins, graph.pairs, scores, floor, standings, known, out), len(scores), 4 * _CHUNK)
    return named(of, _RIVALS, out)


@helper
def squash(value: float) -> float:
    """About linear near 0 and like a square root far from it."""
    return math.copysign(math.sqrt(1 + abs(value)) - 1, value)


def squashed(logits: Array) -> Array:
    return np.arcsinh(logits * np.float32(0.5))


@kernel
def _strengths(graph: Graph, chances: Array, along: Array, strengths: Array) -> None:
    for node in range(len(strengths)):
        for at in range(graph.starts[node], graph.starts[node + 1]):
            along[at] = chances[graph.edges[at]]
            strengths[node] += along[at]


@kernel
def _shared(graph: Graph, along: Array, strengths: Array, start: int, stop: int, near: Array, out: Array) -> None:
    for node in range(start, stop):
        mine = graph.starts[node], graph.starts[node + 1]
        for at in range(mine[0], mine[1]):
            near[graph.others[at]] = 1 + along[at]
        for at in range(mine[0], mine[1]):
            other = graph.others[at]
            if other < node:
                continue
            both, either, bridge = np.float32(0), np.float32(0), np.float32(0)
            for step in range(
                graph.starts[other], min(graph.starts[other + 1], graph.starts[other] + _MOST_NEIGHBOURS)
            ):
                mark, theirs = near[np.uint32(graph.others[np.uint64(step)])], along[np.uint64(step)]
                seen = min(mark, np.float32(1))
                least = min(mark - seen, theirs)
                both, either, bridge = both + least, either + seen * max(mark - seen, theirs), max(bridge, least)
            edge = graph.edges[at]
            fewer = max(0.0, min(strengths[node], strengths[other]) - along[at])
            more = max(0.0, max(strengths[node], strengths[other]) - along[at])
            out[0, edge], out[1, edge] = bridge, (both + 0.25) / (either + 0.5)
            out[2, edge], out[3, edge] = both / (fewer + 0.5), (either - both) / (either - both + 2)
            out[4, edge], out[5, edge] = fewer / (fewer + 2), more / (more + 2)
        for at in range(mine[0], mine[1]):
            near[graph.others[at]] = 0


def shared_neighbours(graph: Graph, chances: Array) -> Features:
    """How far the two records are likely matches of the same others."""
    out, chances = np.zeros((len(_SHARED), len(chances)), np.float32), chances.astype(np.float32, copy=False)
    along, strengths = np.empty(len(graph.edges), np.float32), np.zeros(graph.size, np.float32)
    _strengths(graph, chances, along, strengths)

    def write(start: int, stop: int) -> None:
        _shared(graph, along, strengths, start, stop, np.zeros(graph.size, np.float32), out)

    in_chunks(write, graph.size, max(_CHUNK * graph.size // (len(chances) + 1), graph.size // 64, 1))
    return named("neighbours", _SHARED, out)


@kernel
def _balance(graph: Graph, odds: Array, rounds: int, messages: Array, totals: Array) -> None:
    for _ in range(rounds):
        for node in range(len(totals)):
            totals[node] = 1.0
        for edge in range(len(odds)):
            totals[graph.pairs[edge, 0]] += odds[edge] * messages[edge, 1]
            totals[graph.pairs[edge, 1]] += odds[edge] * messages[edge, 0]
        for edge in range(len(odds)):
            first = totals[graph.pairs[edge, 0]] - odds[edge] * messages[edge, 1]
            second = totals[graph.pairs[edge, 1]] - odds[edge] * messages[edge, 0]
            messages[edge, 0], messages[edge, 1] = 1 / max(first, 1.0), 1 / max(second, 1.0)


def as_assignment(graph: Graph, logits: Array, rounds: int = 12) -> Array:
    """Each pair's log odds if a record can have one partner at most, by belief propagation."""
    odds, messages = np.exp(logits.clip(-20, 25), dtype=np.float64), np.ones((len(logits), 2))
    _balance(graph, odds, rounds, messages, np.empty(graph.size))
    return np.log(odds * messages[:, 0] * messages[:, 1]).astype(np.float32)


@kernel
def _drops(graph: Graph, scores: Array, floor: float, known: Array, order: Array, above: Array, below: Array) -> None:
    for node in range(len(known)):
        count = min(graph.starts[node + 1] - graph.starts[node], len(order)) * known[node]
        for at in range(count):
            edge, place = graph.edges[graph.starts[node] + at], at
            while place and scores[order[place - 1]] < scores[edge]:
                order[place], place = order[place - 1], place - 1
            order[place] = edge
        largest, previous = 0.0, max(floor, scores[order[0]]) if count else 0.0
        for edge in order[:count]:
            largest, previous = max(largest, previous - max(floor, scores[edge])), max(floor, scores[edge])
            above[edge, int(graph.pairs[edge, 0] == node)] = largest
        largest, previous = 0.0, floor if count < 8 else previous  # a short list ends for want of anything alike
        for at in range(count - 1, -1, -1):
            edge = order[at]
            largest, previous = max(largest, max(floor, scores[edge]) - previous), max(floor, scores[edge])
            below[edge, int(graph.pairs[edge, 0] == node)] = largest


def drops(of: str, graph: Graph, scores: Array, floor: float, known: Array) -> Features:
    """The largest drop above and below each pair in its records' ranked neighbours.

    However large a cluster is, its members come before the largest drop.
    """
    above, below = np.full((2, len(scores), 2), np.nan, np.float32)
    _drops(graph, scores, floor, known, np.empty(_MOST_NEIGHBOURS, np.int32), above, below)
    return named(of, _DROPS, np.nan_to_num([pick(*side.T) for side in (above, below) for pick in (np.fmin, np.fmax)]))


def curve(of: str, scores: Array, counted: Array, records: int, low: float, high: float) -> Features:
    """Where each score lies among the table's scores. Matches lie above a valley."""
    places = ((scores - low) * (_BINS / (high - low))).clip(0, _BINS - 1.001)
    bins = places.astype(np.intp)
    over = (places - bins).astype(np.float32)  # each score is shared by two bins, so that nothing jumps
    counts = np.bincount(bins[counted], 1 - over[counted], _BINS) + np.bincount(bins[counted] + 1, over[counted], _BINS)
    density = np.log(np.convolve(np.pad(counts, 2, mode="reflect"), [1, 2, 3, 2, 1], "valid") / 9 + 1 + records / 500)
    lower = np.tril(np.ones((_BINS, _BINS), np.bool_))
    rise_below = density - np.where(lower, density, np.inf).min(
        axis=1,
        where=np.arange(_BINS) >= np.minimum(density[: _BINS // 2].argmax(), np.arange(_BINS))[:, None],
        initial=np.inf,
    )
    rise_above = (density - np.minimum.accumulate(np.where(lower.T, density, np.inf), axis=1)).max(axis=1)
    mass = np.log(np.cumsum(counts[::-1])[::-1] / records + 0.01)
    table = np.array([rise_below, rise_above, np.gradient(density) * 4, mass / 2], np.float32)
    return named(of, _CURVE, table.take(bins, axis=1) * (1 - over) + table.take(bins + 1, axis=1) * over)
