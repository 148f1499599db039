"""Confidence intervals and significance tests, from per-document counts."""
