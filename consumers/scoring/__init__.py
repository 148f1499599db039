"""Matchers, pairing and counting."""
