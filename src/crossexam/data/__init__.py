"""Step 1: the rows to model, and the matrices that a formula makes of them."""
