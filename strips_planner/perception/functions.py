"""The user's own functions, as a sensors file names them."""

import pkgutil
import runpy
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from strips_planner.model.errors import InputError, suggestion


class Functions:
    """A loader of `package.module:name`, or `file.py:name` with the file relative to `folder`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._names = cache(self._load)

    def find(self, reference: str) -> Callable[..., object]:
        """The function, wrapped so that what it raises is an `InputError` that names it."""
        place, _, name = reference.rpartition(":")
        if not place:
            raise InputError(f"expected module:function or file.py:function, not '{reference}'")
        names = self._names(place)
        if not callable(function := names.get(name)):
            known = [each for each in names if callable(names[each])]
            raise InputError(f"'{place}' has no function '{name}'{suggestion(name, known)}")

        def call(*arguments: object) -> object:
            try:
                return function(*arguments)
            except Exception as error:
                raise InputError(f"{reference} raised {error!r}") from None

        return call

    def _load(self, place: str) -> dict[str, Any]:
        try:
            if place.endswith(".py"):
                return runpy.run_path(str(self._folder / place))
            return dict(vars(pkgutil.resolve_name(f"{place}:")))
        except Exception as error:
            raise InputError(f"cannot load '{place}': {error}") from None
