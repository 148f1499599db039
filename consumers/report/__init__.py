"""The report: one page that works offline, and the figures in it."""
