"""Where the files that come with the package are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent

CONFIG = _PACKAGE / "config" if (_PACKAGE / "config").is_dir() else _PACKAGE.parent / "config"
"""The `config/` folder: pip and colcon copy it into the package, and a checkout has it beside."""
