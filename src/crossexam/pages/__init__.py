"""Step 7: templates turn results into sentences, and Quarto turns those into pages."""
