"""Results as Markdown, LaTeX, CSV and JSON."""
