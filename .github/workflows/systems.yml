# The README's two commands, on each system that users have.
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
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make demo PYTHON=python
      - run: make test PYTHON=python
