"""Hamiltonian Monte Carlo, with many short chains that advance as one array."""

import numpy as np

from crossexam.errors import UserError
from crossexam.fit.model import Model

CHAINS = 50
ACCEPTANCE = 0.85
MOST_STEPS = 64
MOST_DOUBLINGS = 5


class Chains:
    def __init__(
        self, model: Model, centre: np.ndarray, root: np.ndarray, rng: np.random.Generator
    ) -> None:
        self.model, self.root, self.rng = model, root, rng
        self.theta = centre + 0.3 * rng.standard_normal((CHAINS, len(centre))) @ root.T
        self.theta[~np.isfinite(model.log_posterior(self.theta))] = centre
        self.height = model.log_posterior(self.theta)
        self.step = len(centre) ** -0.25 / 2

    def advance(self) -> float:
        """One move of every chain. Returns the mean chance of acceptance."""
        rng, root = self.rng, self.root
        # Steps of mixed lengths let some chain into every narrow corner.
        step = self.step * rng.uniform(0.4, 1.3, (CHAINS, 1))
        steps = min(int(np.ceil(rng.uniform(1.2, 2.6) / self.step)), MOST_STEPS)
        momentum = rng.standard_normal(self.theta.shape)
        before = self.height - 0.5 * (momentum**2).sum(axis=1)
        theta = self.theta
        for _ in range(steps):
            theta = theta + step / 2 * momentum @ root.T
            momentum = momentum + step * self.model.gradient(theta) @ root
            theta = theta + step / 2 * momentum @ root.T
        height = self.model.log_posterior(theta)
        gain = height - 0.5 * (momentum**2).sum(axis=1) - before
        chance = np.nan_to_num(np.exp(np.minimum(gain, 0)))
        moved = rng.random(CHAINS) < chance
        self.theta = np.where(moved[:, None], theta, self.theta)
        self.height = np.where(moved, height, self.height)
        return float(chance.mean())

    def run(self, length: int, tune: bool = False) -> np.ndarray:
        states = []
        for _ in range(length):
            accepted = self.advance()
            if tune:
                self.step *= np.exp(accepted - ACCEPTANCE)
            states.append(self.theta)
        return np.array(states)

    def reshape(self, states: np.ndarray) -> None:
        """Make the posterior look round to the chains, going by where they have been."""
        seen = states.reshape(-1, len(self.root))
        seen = np.linalg.solve(self.root, (seen - seen.mean(axis=0)).T)
        covariance = seen @ seen.T / seen.shape[1]
        doubt = min(len(seen) / seen.shape[1] * 2, 1)
        covariance = (1 - doubt) * covariance + np.diag(doubt * np.diag(covariance) + 1e-6)
        self.root = self.root @ np.linalg.cholesky(covariance)


@np.errstate(all="ignore")
def hamiltonian(
    model: Model, centre: np.ndarray, root: np.ndarray, rng: np.random.Generator, count: int
) -> tuple[np.ndarray, float]:
    """Draws and their effective size. Chains that disagree run twice as long, and then again."""
    chains = Chains(model, centre, root, rng)
    chains.reshape(chains.run(25, tune=True)[10:])
    length = max(count // CHAINS, 10)
    states = chains.run(15, tune=True)
    for doubling in range(MOST_DOUBLINGS + 1):
        chains.reshape(states)
        chains.run(10, tune=True)
        states = chains.run(length << doubling)
        kept = states[:: 1 << doubling]
        if (ess := effective_size(kept)) >= 0.3 * count:
            break
    if not ess >= 0.1 * count:
        raise UserError(
            "The posterior could not be sampled reliably: the data leave some parameter almost "
            "free, as a far-out row, a tiny group or one with no scatter can. Remove this model, "
            "drop one of its terms, or narrow its `priors:`."
        )
    return kept.reshape(-1, len(centre))[rng.permutation(count) % (length * CHAINS)], ess


def effective_size(states: np.ndarray) -> float:
    """The worst over parameters and their spreads, by how far the chains' means disagree."""
    centred = states - states.mean(axis=(0, 1))
    both = np.concatenate([centred, np.abs(centred)], axis=2)
    sizes = CHAINS * both.var(axis=(0, 1)) / both.mean(axis=0).var(axis=0, ddof=1)
    return float(min(sizes.min(), len(states) * CHAINS))
