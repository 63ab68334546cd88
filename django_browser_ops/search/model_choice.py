"""Which embedding model the setting ``SEARCH_MODEL`` asks for, and loading it once."""

import os
import re
import threading
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from django_browser_ops.conf import conf
from django_browser_ops.errors import ProviderError
from django_browser_ops.extras import needing

if TYPE_CHECKING:
    from django_browser_ops.search.embedder import Embedder

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
LIBRARIES = ("huggingface_hub", "onnxruntime", "tokenizers")
WEIGHTS, TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"

_NAME_ON_HUB = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_loading = threading.Lock()


def chosen_model() -> str | None:
    """Return the model's name or folder, or ``None`` if only words are compared."""
    if (setting := conf.search_model) is None:
        return DEFAULT_MODEL if has_extra() else None
    return str(setting) if setting else None


def has_extra() -> bool:
    return all(map(find_spec, LIBRARIES))


def load_embedder() -> "Embedder | None":
    """Return the chosen model, or ``None``. Raises ``ProviderError`` if it cannot be loaded."""
    if (model := chosen_model()) is None:
        return None
    with _loading:
        return _load(model)


def folder_of(model: str) -> Path | None:
    """Return the model's folder, or ``None`` for a name on the hub.

    Raises:
        ValueError: The folder lacks one of the model's files.
    """
    folder = Path(model).expanduser()
    if _NAME_ON_HUB.fullmatch(model) and not folder.is_dir():
        return None
    if missing := [name for name in (WEIGHTS, TOKENIZER) if not (folder / name).is_file()]:
        raise ValueError(f"the folder {folder} has no {' and no '.join(missing)}.")
    return folder


@lru_cache(maxsize=1)
def _load(model: str) -> "Embedder":
    # ONNX Runtime reports to its makers unless this is set before it is imported.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        with needing("search"):
            from django_browser_ops.search.embedder import Embedder

            return Embedder(weights=_file(model, WEIGHTS), tokenizer=_file(model, TOKENIZER))
    except Exception as error:  # The libraries' errors have no other base in common.
        cause = str(error).strip().partition("\n")[0][:300]
        raise ProviderError(
            f"The search model {model} cannot be loaded: {cause.rstrip('.')}. Set "
            'BROWSER_OPS["SEARCH_MODEL"] to a name on Hugging Face, to a folder with the model, '
            "or to False to compare only words."
        ) from error


def _file(model: str, name: str) -> Path:
    if folder := folder_of(model):
        return folder / name
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    # Once it is cached, the hub is not asked again: a newer model would outdate every vector.
    cached = try_to_load_from_cache(model, name)
    return Path(cached if isinstance(cached, str) else hf_hub_download(model, name))
