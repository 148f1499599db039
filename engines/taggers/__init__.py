"""Gene taggers."""
