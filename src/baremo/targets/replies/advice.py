"""Advice on the paths in [target], drawn from one good reply, for `check --live`."""

from baremo.config.target import ReplyConfig, TargetConfig
from baremo.formats.messages.replies import is_standard_path, standard_message
from baremo.targets.replies.hints import likely_context, likely_sources, likely_tool_calls
from baremo.targets.replies.reader import Reply
from baremo.targets.replies.sources import read_sources


def advice(config: TargetConfig | None, reply: Reply) -> list[str]:
    if not isinstance(config, ReplyConfig):
        return []
    notes = [on(config, reply) for on in (_on_answer, _on_context, _on_sources, _on_tools)]
    if config.model and not reply.values_at(config.model):
        notes.append(f"The reply has no '{config.model}', so no model is recorded.")
    return [note for note in notes if note]


def _on_answer(config: ReplyConfig, reply: Reply) -> str | None:
    values = reply.values_at(config.answer or "answer")
    if not reply.streamed and values and isinstance(values[0], dict):
        return "The answer's path leads to a table, which is judged as JSON text."
    return None


def _on_context(config: ReplyConfig, reply: Reply) -> str | None:
    if config.context:
        absent = not reply.values_at(config.context)
        return f"The reply has no '{config.context}', so its context is empty." if absent else None
    likely = likely_context(reply.documents)
    return f'For faithfulness, add context = "{likely}" to [target].' if likely else None


def _on_sources(config: ReplyConfig, reply: Reply) -> str | None:
    path = config.sources
    likely = likely_sources(reply.documents, path or "id")
    if path is None:
        return f'To score retrieval, add sources = "{likely}" to [target].' if likely else None
    if read_sources(reply.documents, path) is not None and reply.values_at(path):
        return None
    problem = f"'{path}' does not lead to the id of each document that was retrieved"
    if likely and likely != path:
        return f'{problem}; the likely path is sources = "{likely}".'
    if path.endswith("?"):
        return f"{problem}. That is right only if nothing was."
    return f'{problem}. If the target leaves out what it lacks, write sources = "{path}?".'


def _on_tools(config: ReplyConfig, reply: Reply) -> str | None:
    path = config.tool_calls
    likely = likely_tool_calls(reply.documents)
    if path is None:
        likely = likely or ("tool_calls" if reply.values_at("tool_calls") else None)
        hidden = likely and not is_standard_path(config.answer)
        return f'For tool checks, add tool_calls = "{likely}" to [target].' if hidden else None
    if reply.values_at(path) or standard_message(reply.documents[0]):
        return None
    if likely:
        return f"The reply has no '{path}'; the likely path is tool_calls = \"{likely}\"."
    if path.endswith("?"):
        return None
    return (
        f"The reply has no '{path}', so not_calls_tool cannot pass. If the target leaves it out "
        f'when it calls no tool, write tool_calls = "{path}?".'
    )
