"""The jobs of the command line, as functions. Import them from `spanbench`."""
