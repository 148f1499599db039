"""Shipped experiments and the embedded sample."""
