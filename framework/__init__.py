"""The model, the component contracts, and everything that loads and runs a pipeline."""
