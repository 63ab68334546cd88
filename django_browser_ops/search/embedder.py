"""A sentence-embedding model under ONNX Runtime. It needs the extra ``search``."""

import hashlib
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation

MAX_TOKENS = 256
_SCALE = 127
"""A vector has the length 1, so its numbers fit in signed bytes when multiplied by this."""


class Embedder:
    """Turns texts into vectors, and compares those. Threads may share it.

    Attributes:
        digest: A digest of the model's files. Only vectors of the same model can be compared.
    """

    def __init__(self, *, weights: Path, tokenizer: Path) -> None:
        model = weights.read_bytes()
        digest = hashlib.sha256(model)
        digest.update(tokenizer.read_bytes())
        self.digest = digest.hexdigest()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # The other cores are for the pages.
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        specification = Tokenizer.from_file(str(tokenizer))
        specification.padding = None
        specification.truncation = Truncation(max_length=MAX_TOKENS)
        self._tokenizer = specification.compile()
        self.size = len(self.embed("A model of another kind fails here."))
        """How many bytes a vector has."""

    def embed(self, text: str) -> bytes:
        """Return a text's vector.

        Texts are not batched: in a quantized model, each would then depend on the others.
        """
        encoding = self._tokenizer.encode(text)
        inputs = {
            "input_ids": encoding.ids,
            "attention_mask": encoding.attention_mask,
            "token_type_ids": encoding.type_ids,
        }
        feed = {name: np.array([inputs[name]], dtype=np.int64) for name in self._inputs}
        [tokens] = self._session.run(None, feed)[0]
        mean = tokens.mean(axis=0)
        return bytes(np.rint(mean * _SCALE / (np.linalg.norm(mean) or 1)).astype(np.int8))

    def likenesses(self, vector: bytes, others: bytes) -> list[float]:
        """Return the cosine between a vector and each of several that are joined."""
        matrix = np.frombuffer(others, np.int8).reshape(-1, self.size)
        products = np.einsum("ij,j", matrix, np.frombuffer(vector, np.int8), dtype=np.float32)
        cosines: list[float] = (products / _SCALE**2).tolist()
        return cosines
