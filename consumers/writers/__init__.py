"""Consumers that write documents in a corpus format."""
