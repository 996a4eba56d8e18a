# The README's plain commands, on each system that users have.
name: Systems

on: [push, pull_request]

permissions:
  contents: read

jobs:
  start:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install --editable ".[dev]"
      - run: osama solve examples/deals.txt
      - run: pytest -n auto -m "quick or not (slow or lengthy)"
