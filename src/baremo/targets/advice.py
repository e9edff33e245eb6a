"""What one good reply suggests about the paths that the config has, or lacks."""

from baremo.config.target import ReplyConfig, TargetConfig
from baremo.targets.messages import is_standard_path, standard_message
from baremo.targets.replies import Reply, found, likely_context
from baremo.targets.tool_calls import path_of_calls


def advice(config: TargetConfig | None, reply: Reply) -> list[str]:
    if not isinstance(config, ReplyConfig):
        return []
    notes = [_on_answer(config, reply), _on_context(config, reply), _on_tools(config, reply)]
    if config.model and not found(reply, config.model):
        notes.append(f"The reply has no '{config.model}', so no model is recorded.")
    return [note for note in notes if note]


def _on_answer(config: ReplyConfig, reply: Reply) -> str | None:
    values = found(reply, config.answer or "answer")
    if not reply.streamed and values and isinstance(values[0], dict):
        return "The answer's path leads to a table, which is judged as JSON text."
    return None


def _on_context(config: ReplyConfig, reply: Reply) -> str | None:
    if config.context:
        absent = not found(reply, config.context)
        return f"The reply has no '{config.context}', so its context is empty." if absent else None
    likely = likely_context(reply, None)
    return f'For faithfulness, add context = "{likely}" to [target].' if likely else None


def _on_tools(config: ReplyConfig, reply: Reply) -> str | None:
    path = config.tool_calls
    likely = path_of_calls(reply.documents)
    if path is None:
        likely = likely or ("tool_calls" if found(reply, "tool_calls") else None)
        hidden = likely and not is_standard_path(config.answer)
        return f'For tool checks, add tool_calls = "{likely}" to [target].' if hidden else None
    if found(reply, path) or standard_message(reply.documents[0]):
        return None
    if likely:
        return f"The reply has no '{path}'; the likely path is tool_calls = \"{likely}\"."
    if path.endswith("?"):
        return None
    return (
        f"The reply has no '{path}', so not_calls_tool cannot pass. If the target leaves it out "
        f'when it calls no tool, write tool_calls = "{path}?".'
    )
