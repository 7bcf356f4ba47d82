"""The same analysis in Bambi, with nutpie, ArviZ and rstanarm's priors. Runs in its own venv.

Usage: python bambi_side.py DATA.csv FORMULA FAMILY CORES. Prints JSON; a short run on a few rows
comes first, so that imports and compile caches are warm.
"""

import json
import sys
import time

import arviz
import bambi
import numpy as np
import pandas as pd

FAMILIES = {"student": "t", "negative_binomial": "negativebinomial", "binomial": "bernoulli"}


def analysis(data, formula, family, cores, draws):
    located = family in ("gaussian", "student")
    centre, scale = (data.y.mean(), data.y.std()) if located else (0, 1)
    slopes = [name for name in data if name != "y"]
    priors = {x: bambi.Prior("Normal", mu=0, sigma=2.5 * scale / data[x].std()) for x in slopes}
    priors["Intercept"] = bambi.Prior("Normal", mu=centre, sigma=2.5 * scale)
    if located or family in ("gamma", "negative_binomial"):
        priors["sigma" if located else "alpha"] = bambi.Prior("Exponential", lam=1 / scale)
    link = "log" if family == "gamma" else None
    model = bambi.Model(formula, data, FAMILIES.get(family, family), priors, link=link)
    fit = model.fit(draws, draws, chains=4, cores=cores, inference_method="nutpie",
                    random_seed=1, progressbar=False)  # fmt: skip
    model.compute_log_likelihood(fit)
    model.predict(fit, kind="response")
    y = fit.posterior_predictive["y"].to_numpy().reshape(-1, len(data))
    areas = [
        np.mean(f(y, axis=1) >= f(data.y.to_numpy()) - 1e-12)
        for f in (np.mean, np.std, np.min, np.max)
    ]
    beta = np.array([fit.posterior[name].to_numpy().ravel() for name in ["Intercept", *slopes]])
    elpd = arviz.loo(fit, pointwise=False).elpd
    return {
        "mean": list(beta.mean(axis=1)),
        "sd": list(beta.std(axis=1)),
        "p_upper": areas,
        "elpd": elpd,
    }


if __name__ == "__main__":
    path, formula, family, cores = sys.argv[1:]
    data = pd.read_csv(path)
    analysis(data, formula, family, int(cores), 30)
    start = time.perf_counter()
    result = analysis(data, formula, family, int(cores), 1000)
    print(json.dumps(result | {"seconds": time.perf_counter() - start}))
