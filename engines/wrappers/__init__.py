"""Engines that bring in programs, services and libraries from elsewhere."""
