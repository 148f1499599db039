"""Results for people and programs: findings and tables, in the terminal or as Markdown, LaTeX, CSV and JSON."""
