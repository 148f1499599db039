"""Teanga corpora, and lists of terms."""
