"""What changed between two runs: prompt, model, documents, tools, set, rubric, code or judge."""

from collections.abc import Iterator

from baremo.domain.answers import Score
from baremo.domain.comparisons import Change, FileChange
from baremo.domain.runs import CODE, Fingerprints, Run
from baremo.history.prompt_diff import prompt_diff

# After one of these changes, the same answers could get other scores.
IN_SCORING = ("judge", "rubric", CODE)


def changes(before: Run, after: Run) -> tuple[Change, ...]:
    old, new = before.fingerprints, after.fingerprints
    found = list(_in_target(old, new))
    # A `chat` target's definition holds its prompt and model, which are named already.
    if not found and old.target != new.target:
        found.append(Change("target"))
    if old.set != new.set:
        found.append(Change("set"))
    if old.simulator and new.simulator and old.simulator != new.simulator:
        found.append(Change("simulator"))
    if old.rubric != new.rubric:
        found.append(Change("rubric"))
    if old.code != new.code:
        found.append(Change(CODE, files=_files(CODE, old, new)))
    if judge := _in_judge(before, after):
        found.append(judge)
    return tuple(found)


def _in_target(old: Fingerprints, new: Fingerprints) -> Iterator[Change]:
    if old.prompt != new.prompt:
        yield Change("prompt", files=_files("prompt", old, new))
    both_served = old.served_models and new.served_models
    if old.model != new.model or (both_served and {*old.served_models} != {*new.served_models}):
        yield Change(
            "model", _named(old.model, old.served_models), _named(new.model, new.served_models)
        )
    if old.documents != new.documents:
        yield Change("documents", files=_files("documents", old, new))
    if old.tools != new.tools:
        yield Change("tools", files=_files("tools", old, new))
    if old.version != new.version:
        yield Change("version")


def _in_judge(before: Run, after: Run) -> Change | None:
    """A provider that serves another model under the same name has changed the judge too."""
    old, new = _judge_models(before), _judge_models(after)
    replaced = old and new and set(old).isdisjoint(new)
    if before.fingerprints.judge == after.fingerprints.judge and not replaced:
        return None
    names = _named(before.judge, old), _named(after.judge, new)
    return Change("judge") if names[0] == names[1] else Change("judge", *names)


def _judge_models(run: Run) -> tuple[str, ...]:
    scores = (score for answer in run.answers for score in answer.scores.values())
    return tuple(sorted({s.model for s in scores if isinstance(s, Score) and s.model}))


def _named(configured: str | None, served: tuple[str, ...]) -> str | None:
    if not configured or set(served) <= {configured}:
        return configured or ", ".join(served) or None
    return f"{configured} ({', '.join(served)})"


def _files(kind: str, old: Fingerprints, new: Fingerprints) -> tuple[FileChange, ...]:
    before, after = old.files.get(kind, {}), new.files.get(kind, {})
    return tuple(
        FileChange(
            path,
            "added" if path not in before else "removed" if path not in after else "edited",
            prompt_diff(old.prompt_texts.get(path), new.prompt_texts.get(path)),
        )
        for path in sorted(before | after)
        if before.get(path) != after.get(path)
    )
