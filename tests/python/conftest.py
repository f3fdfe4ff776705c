"""These tests run against an installed wheel; tests/python/run makes one."""

import os
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def outside_the_checkout(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def checkout() -> Path:
    return Path(__file__).parents[2]


@pytest.fixture
def venv() -> Path:
    """An environment that holds only the wheel and NumPy."""
    return Path(os.environ["TAILBOUND_VENV"])


@pytest.fixture
def installed(venv: Path) -> Callable[..., subprocess.CompletedProcess[str]]:
    """Runs a program of that environment."""

    def run(program: str, *arguments: str, status: int = 0) -> subprocess.CompletedProcess[str]:
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        result = subprocess.run(
            [venv / "bin" / program, *arguments], capture_output=True, text=True, env=environment, timeout=300
        )
        assert result.returncode == status, result.stderr
        return result

    return run
