"""The endings that are known to leave a reply whole. Any other ending gives no answer."""

from collections.abc import Collection

# Compared in lower case, without hyphens or underscores: Gemini writes STOP, Vercel tool-calls.
_WHOLE = frozenset(
    (
        *("stop", "toolcalls", "functioncall"),  # OpenAI, Gemini, Ollama, Vercel
        *("endturn", "stopsequence", "tooluse"),  # Anthropic, Bedrock
        *("complete", "toolcall"),  # Cohere
        *("eos", "eostoken"),  # Together, Hugging Face's TGI
        "word",  # llama.cpp, at a stop sequence
        "completed",  # OpenAI's Responses
    )
)


def is_whole(ending: object, also: Collection[str] = ()) -> bool:
    """`also` is what the user has listed. A null ending is that of a reply still being written."""
    written = "null" if ending is None else ending
    if not isinstance(written, str):
        return False
    return written in also or written.lower().replace("_", "").replace("-", "") in _WHOLE
