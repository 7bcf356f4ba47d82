"""Write fit.nc: a real hierarchical Bambi fit, with ArviZ's scores of it. Needs bambi and nutpie.

Run it from this folder. Tests read the file, so that they need no compiler or sampler.
"""

import arviz
import bambi
import pandas as pd

rows = pd.read_csv("../../../data/penguins.csv").dropna().iloc[::8]
model = bambi.Model("body_mass_g ~ flipper_length_mm + (1 | species)", rows)
fit = model.fit(draws=250, chains=2, cores=1, inference_method="nutpie", random_seed=1)
model.compute_log_likelihood(fit)
model.predict(fit, kind="response", random_seed=1)
for group in set(fit.children) - {"observed_data", "posterior_predictive", "log_likelihood"}:
    del fit[group]
loo = arviz.loo(fit, pointwise=True, reff=1)
fit.attrs = {"elpd": loo.elpd_i.to_numpy(), "k": loo.pareto_k.to_numpy()}
fit.to_netcdf("fit.nc", engine="h5netcdf")
