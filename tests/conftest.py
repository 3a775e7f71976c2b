import json
import os

import pytest
import torch
from hypothesis import HealthCheck, settings
from mock_detector import MockDetector

from zeroc.cli.main import main
from zeroc.core.errors import ModelError
from zeroc.domains.photo import detector
from zeroc.energy.lexicon import word_vectors
from zeroc.energy.manifest import Lexicon

os.environ.pop("ZEROC_CACHE", None)
torch.set_num_threads(1)
settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("fuzz", settings.get_profile("seeded"), derandomize=False, max_examples=3000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))


@pytest.fixture(scope="session", autouse=True)
def _own_ledger(tmp_path_factory):
    """Keep the record of what the tests write out of the home folder."""
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


class Run:
    def __init__(self, code, captured):
        self.code, self.out, self.err = code, captured.out, captured.err

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run the command line in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as exit_:
            main([str(argument) for argument in arguments])
        return Run(exit_.value.code, capsys.readouterr())

    return run


@pytest.fixture
def cache(tmp_path_factory, monkeypatch):
    """Share renders and tiny models among the tests that ask for it."""
    monkeypatch.setenv("ZEROC_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture(scope="session")
def sentence_encoder():
    try:
        word_vectors(Lexicon().source, ["teal"])
    except ModelError as error:
        pytest.skip(str(error))


@pytest.fixture
def owl(monkeypatch):
    """Put a mock in the place of photo's detector."""
    mock = MockDetector()
    monkeypatch.setattr(detector, "load", lambda device: mock)
    return mock
