from pathlib import Path

import pytest
import yaml


@pytest.fixture
def config(write):
    """config(sweep, ...) writes a config with a random corpus, the random taggers a, b and c, and the sweep `s`."""

    def write_config(sweep=None, *, seed=0, corpus=None, engines=None, name="config.yaml", **sections):
        content = {
            "plugins": [str(Path(__file__).with_name("sweep_plugin.py"))],
            "corpora": {"random": {"use": "random", "with": {"seed": seed, **(corpus or {})}}},
            "engines": {who: {"use": "random", "with": {"who": who, "seed": seed}} for who in "abc"} | (engines or {}),
            "consumers": {"own": {"use": "spans", "with": {"match": "strict", "resamples": 0}}},
            **({} if sweep is None else {"sweeps": {"s": sweep}}),
        }
        return write(name, yaml.safe_dump(content | sections, sort_keys=False))

    return write_config
