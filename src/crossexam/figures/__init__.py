"""Step 6: pictures of the results. Each module here may register kinds of figure."""
