"""Scores by kind of mention."""
