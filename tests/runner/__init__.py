"""Finds and runs all of the tests; see tests/README.md."""
