"""Step 5: how well each model predicts rows that it has not seen, and which to choose."""
