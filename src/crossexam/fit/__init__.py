"""Step 2: the classical estimate and the posterior."""
