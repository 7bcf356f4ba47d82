"""Step 4: test quantities of the observed and the replicated data, and their verdicts."""
