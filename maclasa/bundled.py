"""Files from the project's top level. A wheel has them inside the package."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
BUNDLE = PACKAGE / "bundle"


def bundled(name: str) -> Path:
    return (BUNDLE if BUNDLE.is_dir() else PACKAGE.parent) / name
