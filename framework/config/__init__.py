"""From YAML to a checked pipeline."""
