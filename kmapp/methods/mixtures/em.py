"""EM for latent classes (Dempster, Laird and Rubin 1977), on many starts at once.

A row's log-likelihood in a class is linear in a few statistics of the row: a 1 for each answer given, and 1, z and z²
for each amount that is known. With those as a matrix, the E-step of every start is one product and the M-step another.
A missing cell's statistics are all 0, which leaves it out of both.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from kmapp.progress import report

LEAST_PROBABILITY = 1e-8  # so that one unexpected answer cannot rule a class out
_NEGLIGIBLE_LOG = -60.0  # exponentials below this would slow single precision down, and add nothing
_BLOCK_CELLS = 60_000  # of rows x classes x starts, which then stay in the cache
_ROUNDS = 3  # of three EM steps each, before the worse starts are dropped
_LONGEST_LEAP = 16.0  # in EM steps


class Parameters(NamedTuple):
    """Each is starts x classes x its own length."""

    shares: np.ndarray
    probabilities: np.ndarray  # of every answer's levels, end to end
    means: np.ndarray
    variances: np.ndarray


@dataclass(frozen=True, eq=False)
class Design:
    statistics: np.ndarray  # rows x (1, each level, then each amount's 1, each z, each z²)
    weights: np.ndarray
    levels: np.ndarray  # how many each answer has
    least_variances: np.ndarray  # per amount

    @property
    def parameters_per_class(self) -> int:
        return 1 + int((self.levels - 1).sum()) + 2 * len(self.least_variances)

    def in_single_precision(self) -> Self:
        return replace(self, statistics=self.statistics.astype(np.float32), weights=self.weights.astype(np.float32))

    def sums(self, memberships: np.ndarray) -> np.ndarray:
        """Each class's weighted sums of the statistics, from memberships of starts x classes x rows."""
        return (memberships * self.weights) @ self.statistics

    def maximise(self, sums: np.ndarray) -> Parameters:
        """The M-step."""
        first_amount = 1 + self.levels.sum()
        sizes, counts = sums[..., :1].clip(1e-12), sums[..., 1:first_amount].clip(1e-30)
        known, total, squares = np.split(sums[..., first_amount:], 3, axis=-1)
        answered = np.add.reduceat(counts, self.levels.cumsum() - self.levels, axis=-1)
        probabilities = (counts / answered.repeat(self.levels, axis=-1)).clip(LEAST_PROBABILITY)
        known = known.clip(1e-12)
        means = total / known
        variances = np.maximum(squares / known - means**2, self.least_variances)
        return Parameters(sizes / sizes.sum(axis=1, keepdims=True), probabilities, means, variances)

    def expect(self, parameters: Parameters) -> tuple[np.ndarray, np.ndarray]:
        """The E-step: the new sums, and the log-likelihood of each start's parameters."""
        shares, probabilities, means, variances = parameters
        constants = -(np.log(2 * np.pi * variances) + means**2 / variances) / 2
        terms = np.concatenate(
            [np.log(shares), np.log(probabilities), constants, means / variances, -0.5 / variances], -1
        )
        starts, k, width = terms.shape
        terms = terms.reshape(starts * k, width).astype(self.statistics.dtype)
        sums, log_likelihood = np.zeros(terms.shape), np.zeros(starts)
        step = max(256, _BLOCK_CELLS // len(terms))
        for first in range(0, len(self.weights), step):
            statistics, weights = self.statistics[first : first + step], self.weights[first : first + step]
            joint = (terms @ statistics.T).reshape(starts, k, -1)
            highest = joint.max(axis=1, keepdims=True)
            joint -= highest
            np.exp(np.maximum(joint, _NEGLIGIBLE_LOG, out=joint), out=joint)
            totals = joint.sum(axis=1, keepdims=True)
            joint *= weights / totals
            sums += joint.reshape(starts * k, -1) @ statistics
            log_likelihood += (highest + np.log(totals))[:, 0] @ weights
        return sums.reshape(starts, k, width), log_likelihood

    def step(self, sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.expect(self.maximise(sums))

    def round(self, sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Two steps, then a leap along them where it helps (SQUAREM: Varadhan and Roland 2008)."""
        once, _ = self.step(sums)
        twice, plain = self.step(once)
        change, bend = once - sums, twice - 2 * once + sums
        ratio = np.linalg.norm(change, axis=(1, 2)) / np.linalg.norm(bend, axis=(1, 2)).clip(1e-300)
        length = ratio.clip(1, _LONGEST_LEAP)[:, None, None]
        leap = sums + 2 * length * change + length**2 * bend
        counts = slice(1 + self.levels.sum() + len(self.least_variances))
        leap[..., counts] = np.maximum(leap[..., counts], twice[..., counts] / 10)  # EM is slow to revive a 0
        landed, leapt = self.step(leap)
        helped = leapt >= plain
        return np.where(helped[:, None, None], landed, twice), np.where(helped, leapt, plain)


def advance(design: Design, sums: np.ndarray, rounds: int) -> tuple[np.ndarray, np.ndarray]:
    """The starts' sums and log-likelihoods so many rounds later, best first."""
    report(f"Trying {len(sums)} starts for {sums.shape[1]} classes")
    for _ in range(rounds):
        sums, log_likelihood = design.round(sums)
    order = np.argsort(-log_likelihood, kind="stable")
    return sums[order], log_likelihood[order]


def best_of(design: Design, sums: np.ndarray, finalists: int) -> np.ndarray:
    """Successive halving: every start gets a few rounds, the better half a few more, and so on."""
    while len(sums) > finalists:
        sums = advance(design, sums, _ROUNDS)[0][: max(finalists, len(sums) // 2)]
    return sums


def converge(design: Design, sums: np.ndarray, max_iter: int, tol: float) -> tuple[np.ndarray, float, bool]:
    """The best start's sums and log-likelihood, and whether it settled: a round gained under `tol`."""
    sums, reached, moving = sums.copy(), np.full(len(sums), -np.inf), np.ones(len(sums), bool)
    for _ in range(-(-max_iter // 3)):
        report(f"Fitting {sums.shape[1]} classes")
        sums[moving], now = design.round(sums[moving])
        gains, reached[moving] = now - reached[moving], now
        moving[moving] = gains > tol
        if not moving.any():
            break
    best = int(reached.argmax())
    return sums[[best]], float(design.step(sums[[best]])[1][0]), not moving[best]
