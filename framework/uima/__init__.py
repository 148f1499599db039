"""The UIMA type system, and documents to and from `cassis.Cas`."""
