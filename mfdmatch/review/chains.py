"""The way from one row to another along pairs."""

import numpy as np

from mfdmatch._native import Array


def shortest_chain(pairs: Array, start: int, goal: int) -> list[int]:
    """The stops from `start` to `goal`, both included; none if no pairs lead there."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import breadth_first_order

    names, nodes = np.unique(np.append([start, goal], pairs), return_inverse=True)
    graph = csr_array((np.ones(len(pairs)), (nodes[2::2], nodes[3::2])), shape=(len(names), len(names)))
    towards_goal = breadth_first_order(graph, nodes[1], directed=False)[1]
    chain = [nodes[0]]
    while chain[-1] != nodes[1]:
        if towards_goal[chain[-1]] < 0:
            return []
        chain.append(towards_goal[chain[-1]])
    return names[chain].tolist()


def spell_chain(stops: list[str]) -> str:
    return " - ".join(stops if len(stops) <= 8 else [*stops[:4], "...", *stops[-3:]])
