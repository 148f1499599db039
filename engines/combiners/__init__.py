"""Engines that make one layer of several."""
