"""Generates Miri programs, works out what they must print, and compares that with mic; see docs/testing.md."""
