"""Gives the checks the Python package of this checkout."""

import importlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[4]


def import_package(scratch):
    """Builds it in `scratch`, unless DHMAP_PACKAGE names a folder that holds it."""
    site = os.environ.get("DHMAP_PACKAGE")
    if not site:
        site = str(scratch / "site")
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        subprocess.run([*pip, "--target", site, ROOT], check=True)
    sys.path.insert(0, site)
    return importlib.import_module("dhmap")
