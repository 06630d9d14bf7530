"""The chat model, and the models that search by meaning."""

import os

from flownex.settings.environment import number

# Without a name no model is used, whatever keys the environment holds.

FLOWNEX_MODEL = os.environ.get("FLOWNEX_MODEL", "").strip()
FLOWNEX_JUDGE_MODEL = os.environ.get("FLOWNEX_JUDGE_MODEL", "").strip()
FLOWNEX_ARBITER_MODEL = os.environ.get("FLOWNEX_ARBITER_MODEL", "").strip()
FLOWNEX_MODEL_TIMEOUT = number("FLOWNEX_MODEL_TIMEOUT", 600)
FLOWNEX_MODEL_CONTEXT = number("FLOWNEX_MODEL_CONTEXT", 32_000)
FLOWNEX_MODEL_CHUNK = number("FLOWNEX_MODEL_CHUNK", 0)
FLOWNEX_MODEL_CONCURRENCY = number("FLOWNEX_MODEL_CONCURRENCY", 16)
OPENAI_BASE_URL = os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com/v1"
OPENAI_API_KEY = os.environ.get("OPENAI_API_KEY", "")

# Search by meaning. The chat model's key is sent only to the chat model's address.

FLOWNEX_EMBEDDING_MODEL = os.environ.get("FLOWNEX_EMBEDDING_MODEL", "").strip()
FLOWNEX_EMBEDDING_URL = os.environ.get("FLOWNEX_EMBEDDING_URL") or OPENAI_BASE_URL
FLOWNEX_EMBEDDING_KEY = os.environ.get("FLOWNEX_EMBEDDING_KEY") or (
    OPENAI_API_KEY if FLOWNEX_EMBEDDING_URL == OPENAI_BASE_URL else ""
)
FLOWNEX_LOCAL_MODELS = bool(number("FLOWNEX_LOCAL_MODELS", 0))
FLOWNEX_LOCAL_EMBEDDING_MODEL = (
    os.environ.get("FLOWNEX_LOCAL_EMBEDDING_MODEL")
    or "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
)
FLOWNEX_LOCAL_ENTAILMENT_MODEL = (
    os.environ.get("FLOWNEX_LOCAL_ENTAILMENT_MODEL")
    or "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
)
