"""Reproduce and extend the IP-truncation study of Chew et al. (2022) with the real Weka J48."""

from importlib import import_module
from typing import Any

from harness.errors import InputError

__version__ = "0.2.0"
__all__ = ["InputError", "audit", "predict", "release", "reproduce", "study"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `iptrunc --help` and the workers start quickly.
    if name in __all__:
        return getattr(import_module(f"harness.api.{name}"), name)
    raise AttributeError(name)
