"""The chat model, and the models that search by meaning."""

from flownex.settings.environment import number, switch, text

# Without a name no model is used, whatever keys the environment holds.

FLOWNEX_MODEL = text("FLOWNEX_MODEL")
FLOWNEX_JUDGE_MODEL = text("FLOWNEX_JUDGE_MODEL")
FLOWNEX_ARBITER_MODEL = text("FLOWNEX_ARBITER_MODEL")
FLOWNEX_MODEL_TIMEOUT = number("FLOWNEX_MODEL_TIMEOUT", 600)
FLOWNEX_MODEL_CONTEXT = number("FLOWNEX_MODEL_CONTEXT", 32_000)
FLOWNEX_MODEL_CHUNK = number("FLOWNEX_MODEL_CHUNK", 0, least=0)
FLOWNEX_MODEL_CONCURRENCY = number("FLOWNEX_MODEL_CONCURRENCY", 16)
OPENAI_BASE_URL = text("OPENAI_BASE_URL", "https://api.openai.com/v1")
OPENAI_API_KEY = text("OPENAI_API_KEY")

# Search by meaning. The chat model's key is sent only to the chat model's address.

FLOWNEX_EMBEDDING_MODEL = text("FLOWNEX_EMBEDDING_MODEL")
FLOWNEX_EMBEDDING_URL = text("FLOWNEX_EMBEDDING_URL", OPENAI_BASE_URL)
FLOWNEX_EMBEDDING_KEY = text("FLOWNEX_EMBEDDING_KEY") or (
    OPENAI_API_KEY if FLOWNEX_EMBEDDING_URL == OPENAI_BASE_URL else ""
)
FLOWNEX_LOCAL_MODELS = switch("FLOWNEX_LOCAL_MODELS")
FLOWNEX_LOCAL_EMBEDDING_MODEL = text(
    "FLOWNEX_LOCAL_EMBEDDING_MODEL", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
)
FLOWNEX_LOCAL_ENTAILMENT_MODEL = text(
    "FLOWNEX_LOCAL_ENTAILMENT_MODEL", "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
)
