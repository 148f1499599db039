"""Runs sweeps, and analyses their rows."""
