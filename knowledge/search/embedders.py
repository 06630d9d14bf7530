"""Turn texts into vectors, with the model that the settings name. With none named, there is no embedder."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from django.conf import settings
from django.db import connection
from django.utils.translation import gettext as _
from numpy.typing import ArrayLike, NDArray

from knowledge.sentences import split_sentences
from tenants.refusal import Refusal

if TYPE_CHECKING:
    from openai import OpenAI

# Hosted endpoints cap a request at as few as ten texts, and a text at a few thousand tokens.
_TEXTS_PER_REQUEST = 10
_CHARACTERS = 2_000
_SECONDS = 30

_local_lock = threading.Lock()  # a tokeniser cannot serve two threads at once


class EmbeddingFailed(Refusal):
    """The embedding model gave no usable vectors."""


@dataclass(frozen=True)
class Embedder:
    model: str
    _encode: Callable[[str, list[str]], ArrayLike]

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One row of length 1 for each text."""
        if not connection.in_atomic_block:
            connection.close()  # hands it back to the pool while the model works
        try:
            vectors = np.array(self._encode(self.model, [text[:_CHARACTERS] for text in texts]), np.float32)
        except (OSError, TypeError, ValueError) as error:
            raise self.failure(str(error)) from error
        if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
            raise self.failure(_("It did not return one vector for each text."))
        unit: NDArray[np.float32] = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
        return unit

    def failure(self, cause: str) -> EmbeddingFailed:
        message = _("The embedding model %(model)s failed: %(cause)s")
        return EmbeddingFailed(message % {"model": self.model, "cause": " ".join(cause.split())[:300]})


def configured_embedder() -> Embedder | None:
    if settings.FLOWNEX_EMBEDDING_MODEL:
        return Embedder(settings.FLOWNEX_EMBEDDING_MODEL, _ask_endpoint)
    if settings.FLOWNEX_LOCAL_MODELS:
        return Embedder(settings.FLOWNEX_LOCAL_EMBEDDING_MODEL, _run_locally)
    return None


def _ask_endpoint(model: str, texts: list[str]) -> ArrayLike:
    from openai import APIConnectionError, OpenAIError

    vectors = []
    with _client() as client:
        for start in range(0, len(texts), _TEXTS_PER_REQUEST):
            batch = texts[start : start + _TEXTS_PER_REQUEST]
            try:
                reply = client.embeddings.create(model=model, input=batch, encoding_format="float")
                vectors += [item.embedding for item in sorted(reply.data, key=lambda item: item.index)]
            except APIConnectionError as error:
                raise ValueError(f"{error} {error.__cause__ or ''}") from error
            except (OpenAIError, AttributeError) as error:  # the latter if the reply is some other page
                raise ValueError(str(error).replace(client.api_key, "…")) from error
    return vectors


def _client() -> "OpenAI":
    from openai import OpenAI

    from tenants.outbound.clients import http_client

    return OpenAI(
        base_url=settings.FLOWNEX_EMBEDDING_URL,
        api_key=settings.FLOWNEX_EMBEDDING_KEY or "no-key",  # local servers want none, but the client insists
        timeout=_SECONDS,
        max_retries=1,
        http_client=http_client(checked=False, follow_redirects=True),
    )


def _run_locally(model: str, texts: list[str]) -> ArrayLike:
    """A small model reads only a text's start, so a long text's vector is the average of its parts'."""
    with _local_lock:
        encoder = _local_model(model)
        parts = [
            _parts(text, len(encoder.tokenizer.tokenize(text, verbose=False)) / encoder.max_seq_length)
            for text in texts
        ]
        flat = [part for group in parts for part in group]
        vectors = encoder.encode(flat, normalize_embeddings=True, show_progress_bar=False)
    ends = np.cumsum([len(group) for group in parts])
    return [group.mean(axis=0) for group in np.split(vectors, ends[:-1])]


def _parts(text: str, windows: float) -> list[str]:
    """Runs of whole sentences, each about as long as fills the model's window once."""
    parts = [""]
    for sentence in split_sentences(text):
        if parts[-1] and (len(parts[-1]) + len(sentence)) * windows > len(text):
            parts.append("")
        parts[-1] += f"{sentence} "
    return parts if windows > 1 else [text]


@cache
def _local_model(model: str) -> Any:
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError:
        raise EmbeddingFailed(
            _("FLOWNEX_LOCAL_MODELS is set, but FlowNex was installed without its “local” extra.")
        ) from None
    return SentenceTransformer(model)
