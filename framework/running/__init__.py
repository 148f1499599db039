"""Running a pipeline: the cache, workers, failures and the run folder."""
