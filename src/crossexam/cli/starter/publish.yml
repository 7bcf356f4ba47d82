# On each push, build the pages and put them on the gh-pages branch.
# Once, on GitHub: Settings > Pages > Deploy from a branch > gh-pages.
name: Publish

on:
  push:
    branches: [main, master]
  workflow_dispatch:

env:
  # Where pip gets crossexam, which is not on PyPI. If this is empty, fill in one of:
  #   git+https://github.com/OWNER/REPOSITORY@COMMIT
  #   ./crossexam-VERSION-py3-none-any.whl    (a wheel that you commit to this repository)
  CROSSEXAM: "SOURCE_HERE"

permissions:
  contents: write

concurrency: publish

jobs:
  publish:
    runs-on: ubuntu-latest
    steps:
      - name: Check that CROSSEXAM is filled in
        if: env.CROSSEXAM == ''
        run: |
          echo "::error::Fill in CROSSEXAM in .github/workflows/publish.yml"
          exit 1
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install "$CROSSEXAM"
      - run: snakemake
      - run: crossexam publish
