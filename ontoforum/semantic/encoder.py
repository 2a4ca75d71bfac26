"""A sentence-embedding model in ONNX format, from a folder or the Hugging Face hub."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from ontoforum.errors import UserError

if TYPE_CHECKING:
    from ontoforum.topics.embeddings import Vector

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
TOKENIZER = "tokenizer.json"
WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
MOST_TOKENS = 128  # time grows with length, and a post's start tells its subject
MOST_CHARACTERS = 10 * MOST_TOKENS
YES, NO = ("1", "true", "yes", "on"), ("", "0", "false", "no", "off", "none")


class OnnxEncoder:
    """Embeds texts with an ONNX model on the CPU."""

    def __init__(self, tokenizer: Path, weights: Path, language: str | None) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        editable = Tokenizer.from_file(str(tokenizer))
        editable.truncation, editable.padding = Truncation(max_length=MOST_TOKENS), None
        self._tokenizer = editable.compile()
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # on short texts, more threads mostly spin
        self._session = onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])
        self._inputs = [needed.name for needed in self._session.get_inputs()]
        self.language = language
        self.fingerprint = f"{_digest(tokenizer)} {_digest(weights)}"

    def encode(self, text: str) -> Vector:
        """The text's embedding, of length 1."""
        import numpy as np

        tokens = self._tokenizer.encode(text[:MOST_CHARACTERS].encode(errors="replace").decode())
        given = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
        output = self._session.run(None, {name: np.array([given[name]], np.int64) for name in self._inputs})[0][0]
        pooled = output.mean(axis=0) if output.ndim == 2 else output
        vector: Vector = pooled / np.linalg.norm(pooled)
        return vector


def load_encoder(setting: object) -> OnnxEncoder | None:
    """The encoder that a value of ONTOFORUM_SEMANTIC names: a folder, a model on the hub, or yes or no."""
    name = str(setting).strip()
    if name.lower() in NO:
        return None
    if missing := [module for module in ("onnxruntime", "tokenizers", "huggingface_hub") if not find_spec(module)]:
        raise UserError(f"ONTOFORUM_SEMANTIC needs {', '.join(missing)}. Run: pip install 'ontoforum[semantic]'")
    name = DEFAULT_MODEL if name.lower() in YES else name
    folder = Path(name).expanduser()
    files = _files(lambda file: folder / file) if folder.is_dir() else _from_hub(name)
    if files is None:
        raise UserError(
            f"The model {name} lacks {TOKENIZER} or model.onnx. Name a model in ONNX format, such as {DEFAULT_MODEL}."
        )
    try:
        encoder = OnnxEncoder(*files, language="en" if name == DEFAULT_MODEL else None)
        encoder.encode("A trial.")
    except Exception as error:  # tokenizers and onnxruntime raise nothing narrower
        raise UserError(
            f"The model {name} does not run as a sentence encoder ({_first_line(error)}). "
            f"Download it again, or name another, such as {DEFAULT_MODEL}."
        ) from error
    return encoder


def _files(locate: Callable[[str], Path | None]) -> tuple[Path, Path] | None:
    def first_of(*files: str) -> Path | None:
        return next((path for path in map(locate, files) if path and path.is_file()), None)

    tokenizer = first_of(TOKENIZER)
    weights = tokenizer and first_of(*WEIGHTS)
    return (tokenizer, weights) if tokenizer and weights else None


def _from_hub(name: str) -> tuple[Path, Path] | None:
    """A copy in the hub's local cache is used with no request, so that ranks do not shift between runs."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import EntryNotFoundError, HFValidationError, LocalEntryNotFoundError

    def cached(file: str) -> Path | None:
        path = try_to_load_from_cache(name, file)
        return Path(path) if isinstance(path, str) else None

    def downloaded(file: str) -> Path | None:
        try:
            return Path(hf_hub_download(name, file))
        except LocalEntryNotFoundError:
            raise  # The hub did not answer, so the file may well exist.
        except EntryNotFoundError:
            return None

    try:
        return _files(cached) or _files(downloaded)
    except HFValidationError as error:
        raise UserError(f"{name} is neither a folder nor a model's name. Write one like {DEFAULT_MODEL}.") from error
    except Exception as error:  # which errors the network gives depends on the hub client's version
        raise UserError(
            f"The model {name} is no folder and could not be downloaded ({_first_line(error)}). "
            "Check its name and the connection, or set ONTOFORUM_SEMANTIC to a folder that holds it."
        ) from error


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
