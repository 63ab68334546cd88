"""Other systems pin their own dependencies, so they get environments of their own."""

import subprocess
import sys
from pathlib import Path


def python_with(requirements, folder):
    """Return the Python of the environment in ``folder``, which is made if it does not exist."""
    python = Path(folder) / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *requirements], check=True)
    return python
