"""Scores ranked lists of terms, as TermXtract does."""
