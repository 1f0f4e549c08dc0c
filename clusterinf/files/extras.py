"""Libraries that only some users need."""

from importlib import import_module
from types import ModuleType

from clusterinf.errors import InputError


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(
            f"{purpose} needs the package {module}. Install it with: pip install 'clusterinf[{extra}]'"
        ) from error
