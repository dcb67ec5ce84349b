"""The cheapest assignment within size limits: a transportation problem, solved by successive shortest paths.

The graph has a node per cluster, and none per row. The edge from a to b is the row of a that loses least by going to b.
One more node, the pool, gives and takes the room that clusters have between their limits. The nodes' potentials are the
prices: above zero only at the greatest size, and below zero only at the least. (Ahuja, Magnanti and Orlin, 1993, ch. 9)
"""

import heapq
from typing import NamedTuple

import numpy as np

from kmapp.engine.compiled.threads import inlined, kernel

Heaps = list[list[tuple[float, int]]]  # at a * k + b: what each row of a would lose in b, and the row

NO_ROW = -1
_NEGLIGIBLE = 1e-11  # of the total


class Network(NamedTuple):
    """`held` and `prices` are changed in place."""

    costs: np.ndarray  # rows x clusters
    held: np.ndarray  # rows x clusters: how much of each row's amount is where; at first, where it costs least
    prices: np.ndarray
    room_above: np.ndarray  # per cluster: from the size that it is to have, to the greatest
    room_below: np.ndarray  # and to the least
    surplus: np.ndarray  # per cluster, and then the pool: how much it has over the size that it is to have
    negligible: float


class Edges(NamedTuple):
    """For each pair of clusters, the top of its heap."""

    loss: np.ndarray
    row: np.ndarray


class Search(NamedTuple):
    """Per node: how far it is from the surplus, and the last edge of that path."""

    distance: np.ndarray
    came_from: np.ndarray
    by_row: np.ndarray


def network(
    costs: np.ndarray, held: np.ndarray, prices: np.ndarray, sizes: np.ndarray, low: np.ndarray, high: np.ndarray
) -> Network:
    """`sizes` also count the rows that are not given."""
    aims, total = aimed_sizes(sizes, prices, low, high), sizes.sum()
    surplus = np.append(sizes - aims, aims.sum() - total)
    return Network(costs, held, prices, high - aims, aims - low, surplus, float(_NEGLIGIBLE * total))


def aimed_sizes(sizes: np.ndarray, prices: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """A cluster that has a price must be at a limit."""
    return np.where(prices > 0, high, np.where(prices < 0, low, sizes.clip(low, high)))


@kernel
def transport(net: Network, reach: float) -> bool:
    """Move amounts and prices until no node has a surplus.

    For the rows that are not given, every other cluster is at least `reach` dearer than their own. This stops with
    False rather than move the prices so far that those would go too.
    """
    k, start = len(net.prices), net.prices.copy()
    heaps = [[(np.inf, NO_ROW)] for _ in range(k * k)]
    edges = Edges(np.full((k, k), np.inf), np.full((k, k), NO_ROW))
    for row in range(len(net.costs)):
        for cluster in range(k):
            if net.held[row, cluster] > 0:
                _offer(net, heaps, edges, row, cluster, reach)
    search = Search(np.empty(k + 1), np.empty(k + 1, np.int64), np.empty(k + 1, np.int64))
    while net.surplus.max() > net.negligible and net.surplus.min() < -net.negligible:
        end = _nearest_shortfall(net, edges, search)
        if end < 0 or not _reprice(net, search, end, start, reach):
            return False
        _send(net, heaps, edges, search, end, reach)
    for cluster in range(k):
        if min(net.room_above[cluster], net.room_below[cluster]) > net.negligible:
            net.prices[cluster] = 0  # which it is, but for rounding
    return True


@inlined
def _offer(net: Network, heaps: Heaps, edges: Edges, row: int, own: int, reach: float) -> None:
    """List a row as one that could leave its cluster, for each other that is within reach."""
    k = len(net.prices)
    for other in range(k):
        loss = net.costs[row, other] - net.costs[row, own]
        if other != own and loss + net.prices[other] - net.prices[own] <= reach:
            heapq.heappush(heaps[own * k + other], (loss, row))
            if loss < edges.loss[own, other]:
                edges.loss[own, other], edges.row[own, other] = loss, row


@inlined
def _refresh(net: Network, heaps: Heaps, edges: Edges, own: int, stale: int) -> None:
    """Look up again those edges out of a cluster that went by the row `stale`."""
    k = len(net.prices)
    for other in range(k):
        if edges.row[own, other] == stale:
            heap = heaps[own * k + other]
            while heap[0][1] != NO_ROW and net.held[heap[0][1], own] <= 0:  # it has left since
                heapq.heappop(heap)
            edges.loss[own, other], edges.row[own, other] = heap[0]


@kernel
def _nearest_shortfall(net: Network, edges: Edges, search: Search) -> int:
    """Dijkstra's search from the largest surplus. Gives -1 if no node with too little can be reached."""
    pool, distance = len(net.prices), search.distance
    settled = np.zeros(pool + 1, np.bool_)
    distance[:], search.came_from[:] = np.inf, -1
    distance[net.surplus.argmax()] = 0
    while True:
        node, nearest = -1, np.inf
        for other in range(pool + 1):
            if not settled[other] and distance[other] < nearest:
                node, nearest = other, distance[other]
        if node < 0 or net.surplus[node] < -net.negligible:
            return node
        settled[node] = True
        for other in range(pool + 1):
            if settled[other]:
                continue
            if other == pool:
                length, row = -net.prices[node] if net.room_above[node] > net.negligible else np.inf, NO_ROW
            elif node == pool:
                length, row = net.prices[other] if net.room_below[other] > net.negligible else np.inf, NO_ROW
            else:
                length, row = edges.loss[node, other] + net.prices[other] - net.prices[node], edges.row[node, other]
            if nearest + max(length, 0.0) < distance[other]:
                distance[other], search.came_from[other], search.by_row[other] = nearest + max(length, 0.0), node, row


@kernel
def _reprice(net: Network, search: Search, end: int, start: np.ndarray, reach: float) -> bool:
    """Raise the nodes before `end` until the path to it costs nothing, unless that is out of reach."""
    rise = np.maximum(search.distance[end] - search.distance, 0.0)
    least, most = np.inf, -np.inf
    for cluster in range(len(start)):
        change = net.prices[cluster] + rise[cluster] - start[cluster]
        least, most = min(least, change), max(most, change)
    if most - least > reach:
        return False
    for cluster in range(len(start)):
        net.prices[cluster] += rise[cluster] - rise[-1]  # the pool stays at 0
    return True


@kernel
def _send(net: Network, heaps: Heaps, edges: Edges, search: Search, end: int, reach: float) -> None:
    """As much as the path to `end` can carry."""
    pool, amount, node = len(net.prices), -net.surplus[end], end
    while search.came_from[node] >= 0:
        source = search.came_from[node]
        if node == pool:
            amount = min(amount, net.room_above[source])
        elif source == pool:
            amount = min(amount, net.room_below[node])
        else:
            amount = min(amount, net.held[search.by_row[node], source])
        node = source
    amount = min(amount, net.surplus[node])
    net.surplus[node] -= amount
    net.surplus[end] += amount
    node = end
    while search.came_from[node] >= 0:
        source, row = search.came_from[node], search.by_row[node]
        if row == NO_ROW:
            cluster, growth = (source, amount) if node == pool else (node, -amount)
            net.room_above[cluster] -= growth
            net.room_below[cluster] += growth
        else:
            _offer(net, heaps, edges, row, node, 2 * reach)  # the prices may have moved by as much
            net.held[row, node] += amount
            net.held[row, source] -= amount
            _refresh(net, heaps, edges, source, row)
        node = source
