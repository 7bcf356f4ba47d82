"""A fit's estimates and posterior summaries, as summary.json gives them."""

from typing import Any

import numpy as np

from crossexam.fit.classical import Classical
from crossexam.fit.model import Model
from crossexam.fit.parameters import named_values, prefix
from crossexam.fit.posterior import Posterior
from crossexam.fit.priors import Prior


def estimates(
    model: Model, classical: Classical, posterior: Posterior, priors: dict[str, Prior]
) -> dict[str, Any]:
    known = classical_values(model, classical)
    coefficients, others = (
        {name: described(draws, priors.get(name), *known[name]) for name, draws in part.items()}
        for part in named_values(model, posterior.draws)
    )
    facts = {
        "imported": False,
        "family": model.family.name,
        "link": model.family.parameters[0].link,
        "coefficients": coefficients,
        "other_parameters": others,
        "terms": [
            {
                "kind": term.kind,
                "name": term.source.name,
                "parameter": prefix(model, term).rstrip(":") or "mean",
                "columns": term.source.columns,
                "size": term.source.size,
            }
            for term in model.random
        ],
        "sigma": None,
        "r_squared": None,
        "loglik": classical.loglik,
        "sampler": {
            "method": posterior.method,
            "draws": len(posterior.draws),
            "ess": round(posterior.ess),
            "r_hat": posterior.r_hat,
            "divergences": posterior.divergences,
        },
    }
    if model.conjugate:
        target, left = model.y - model.offset, model.y - model.at(classical.theta)["mean"]
        target = target - target.mean() * ("Intercept" in coefficients)
        sigma = np.exp(classical.theta[-1])
        facts |= {"sigma": sigma, "r_squared": 1 - left @ left / (target @ target)}
    return facts


def classical_values(model: Model, classical: Classical) -> dict[str, tuple[Any, Any]]:
    """Each parameter's estimate and, by the delta method, its standard error."""
    h, p = 1e-3, len(classical.root)
    points = np.tile(classical.theta, (2 * p + 1, 1))
    points[1:, model.effects : model.size] += h * np.vstack([classical.root.T, -classical.root.T])
    with np.errstate(all="ignore"):
        coefficients, others = named_values(model, points)
    found: dict[str, tuple[Any, Any]] = dict.fromkeys(coefficients | others, (None, None))
    if classical.loglik is not None:
        for name, values in (coefficients | others).items():
            error = np.linalg.norm(values[1 : p + 1] - values[p + 1 :]) / (2 * h)
            found[name] = values[0], error or None
    return found


def described(draws: np.ndarray, prior: Prior | None, estimate: Any, se: Any) -> dict[str, Any]:
    lower, upper = np.quantile(np.sort(draws), [0.025, 0.975])
    return {
        "estimate": estimate,
        "se": se,
        "mean": draws.mean(),
        "sd": draws.std(ddof=1),
        "lower": lower,
        "upper": upper,
        "prior": prior and str(prior),
        "default_prior": prior is None or prior.default,
    }
