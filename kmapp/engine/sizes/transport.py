"""The cheapest assignment within size limits: a transportation problem, solved by successive shortest paths.

The graph has a node per cluster, and none per row. The edge from a to b is the row of a that loses least by going to b.
One more node, the pool, gives and takes the room that clusters have between their limits. The nodes' potentials are the
prices: above zero only at the greatest size, and below zero only at the least. (Ahuja, Magnanti and Orlin, 1993, ch. 9)
"""

import heapq

import numpy as np

from kmapp.engine.compiled.threads import kernel

Heaps = list[list[tuple[float, int]]]  # for a * k + b: what each row of a would lose in b, and the row

_NEGLIGIBLE = 1e-11  # of the total


@kernel
def transport(
    costs: np.ndarray,
    held: np.ndarray,
    sizes: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    prices: np.ndarray,
    reach: float,
) -> bool:
    """Move amounts in `held`, rows x clusters, and move `prices`, until every size is within its limits.

    Each row must start at its least cost plus price. `sizes` also count the rows that are not given, for which every
    other cluster is at least `reach` dearer. Stops with False rather than move a price so far that those would go too.
    """
    k, negligible = len(prices), _NEGLIGIBLE * sizes.sum()
    heaps = [[(0.0, 0) for _ in range(0)] for _ in range(k * k)]
    for row in range(len(costs)):
        for cluster in range(k):
            if held[row, cluster] > 0:
                _offer(heaps, costs, prices, row, cluster, reach)
    taken = np.empty(k)  # the size that each cluster is to have; prices say where it must be at a limit
    for cluster in range(k):
        within = min(max(sizes[cluster], low[cluster]), high[cluster])
        taken[cluster] = high[cluster] if prices[cluster] > 0 else low[cluster] if prices[cluster] < 0 else within
    surplus, start = np.append(sizes - taken, taken.sum() - sizes.sum()), prices.copy()
    distance, came_from, by_row = np.empty(k + 1), np.empty(k + 1, np.int64), np.empty(k + 1, np.int64)

    while surplus.max() > negligible and surplus.min() < -negligible:
        can_grow, can_shrink = taken < high - negligible, taken > low + negligible
        end = _cheapest_path(
            heaps, held, prices, surplus, can_grow, can_shrink, negligible, distance, came_from, by_row
        )
        if end < 0:
            return False
        rise = np.maximum(distance[end] - distance, 0.0)
        moved = prices + (rise[:k] - rise[k])
        if (moved - start).max() - (moved - start).min() > reach:
            return False
        prices[:] = moved

        amount, node = -surplus[end], end
        while (source := came_from[node]) >= 0:
            if node == k:
                amount = min(amount, high[source] - taken[source])
            elif source == k:
                amount = min(amount, taken[node] - low[node])
            else:
                amount = min(amount, held[by_row[node], source])
            node = source
        amount = min(amount, surplus[node])
        surplus[node] -= amount
        surplus[end] += amount
        node = end
        while (source := came_from[node]) >= 0:
            if node == k:
                taken[source] += amount
            elif source == k:
                taken[node] -= amount
            else:
                row = by_row[node]
                if held[row, node] == 0:
                    _offer(heaps, costs, start, row, node, np.inf)
                held[row, node] += amount
                held[row, source] -= amount
            node = source
    for cluster in range(k):
        if low[cluster] + negligible < taken[cluster] < high[cluster] - negligible:
            prices[cluster] = 0  # which it is, but for rounding
    return True


@kernel
def _offer(heaps: Heaps, costs: np.ndarray, prices: np.ndarray, row: int, own: int, reach: float) -> None:
    """List a row as one that could leave its cluster, for each other that is within reach."""
    k = len(prices)
    for other in range(k):
        loss = costs[row, other] - costs[row, own]
        if other != own and loss + prices[other] - prices[own] <= reach:
            heapq.heappush(heaps[own * k + other], (loss, row))


@kernel
def _cheapest_path(
    heaps: Heaps,
    held: np.ndarray,
    prices: np.ndarray,
    surplus: np.ndarray,
    can_grow: np.ndarray,
    can_shrink: np.ndarray,
    negligible: float,
    distance: np.ndarray,
    came_from: np.ndarray,
    by_row: np.ndarray,
) -> int:
    """Dijkstra's search from every node with too much. Gives the nearest with too little, or -1 if none is in reach."""
    k, settled = len(prices), np.zeros(len(surplus), np.bool_)
    for node in range(k + 1):
        distance[node], came_from[node] = 0.0 if surplus[node] > negligible else np.inf, -1
    while True:
        node, nearest = -1, np.inf
        for other in range(k + 1):
            if not settled[other] and distance[other] < nearest:
                node, nearest = other, distance[other]
        if node < 0 or surplus[node] < -negligible:
            return node
        settled[node] = True
        for other in range(k + 1):
            step, row = np.inf, -1
            if settled[other]:
                continue
            if other == k:
                step = -prices[node] if can_grow[node] else np.inf
            elif node == k:
                step = prices[other] if can_shrink[other] else np.inf
            else:
                heap = heaps[node * k + other]
                while len(heap) and held[heap[0][1], node] <= 0:  # it has left since
                    heapq.heappop(heap)
                if len(heap):
                    step, row = heap[0][0] + prices[other] - prices[node], heap[0][1]
            if nearest + max(step, 0.0) < distance[other]:
                distance[other], came_from[other], by_row[other] = nearest + max(step, 0.0), node, row
