"""An experiment, step by step: one ordinary run for the target and one for each variant."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Self

from baremo.app.runs.evaluation import Evaluation
from baremo.app.runs.plan import RunOptions
from baremo.app.runs.summary import Planned
from baremo.app.workspace import Workspace
from baremo.config.project import Project, tracks_of
from baremo.domain.errors import ConfigError
from baremo.domain.experiments import ExperimentResult, naming_variant
from baremo.domain.progress import notice
from baremo.domain.runs import BASE, Run


class Experiment:
    """Call the public methods in order, inside a `with` block. They return only ids and counts."""

    result: ExperimentResult

    def __init__(self, workspace: Workspace, names: Sequence[str], *, resume: bool) -> None:
        self._store, self._project = workspace.store, workspace.project
        unfinished = self._store.journals.of_experiments()
        self._older = [header.run_id for header in unfinished]
        if resume and not unfinished:
            notice("There is no unfinished experiment to resume, so this is a new one.")
        elif resume:
            names = _resumed_names(unfinished[-1].experiment, names)
        self.names = variant_names(workspace.project, names)
        resume = resume and bool(unfinished)
        self._runs = [
            Evaluation(workspace, RunOptions(variant=name, resume=resume), self.names)
            for name in self.names
        ]
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        for run in self._runs:
            self._cleanup.enter_context(run)
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def plan(self) -> Planned:
        """A mistake in any variant is found before the first call."""
        for name, run in zip(self.names, self._runs, strict=True):
            with naming_variant(None if name == BASE else name):
                planned = run.plan()
            run.check_history()
        return Planned(planned.cases, planned.answers * len(self._runs), partial=False)

    def ask_and_score(self) -> bool:
        """Whether it reached its end."""
        base, *others = self._runs
        return not base.ask_and_score(beside=others).stopped

    def decide(self) -> None:
        from baremo.history.experiments import compare_variants  # slow to import

        for run in self._runs:
            run.decide()
        base, *others = runs = [run.result.run for run in self._runs]
        for other in others:
            _warn_of_inherited_prices(self._project, base, other)
        self.result = compare_variants(runs)

    def save(self) -> list[str]:
        """The ids of the runs. If one lacks scores, all are left to be resumed together."""
        keep = self.result.lacks_scores
        saved = [run.result.run.run_id for run in self._runs if run.save(keep_journal=keep)]
        if saved:
            self._store.journals.discard_unfinished(self._older)
        return saved


def variant_names(project: Project, asked: Sequence[str]) -> tuple[str, ...]:
    """The base, and the variants that were asked for or else all of them."""
    names = tuple(dict.fromkeys([BASE, *(asked or project.config.variants)]))
    if len(names) < 2:
        raise ConfigError(
            f"There is no variant to compare with {BASE}, which is [target].",
            "Add a [variants.NAME] table to baremo.toml, with the keys of [target] to override.",
        )
    for name in names[1:]:
        variant = project.as_variant(name)
        if tracks_of(project).model != tracks_of(variant).model:
            _warn_if_same_prices(project, variant)
    return names


def _resumed_names(own: tuple[str, ...], asked: Sequence[str]) -> tuple[str, ...]:
    if asked and {BASE, *asked} != set(own):
        raise ConfigError(
            f"The unfinished experiment is of {', '.join(own)}.",
            "Leave the names out: --resume keeps the experiment's own.",
        )
    return own


def _warn_of_inherited_prices(project: Project, base: Run, run: Run) -> None:
    """A model that is chosen in a request's body shows only in the replies."""
    variant = project.as_variant(run.variant or BASE)
    old, new = base.fingerprints.served_models, run.fingerprints.served_models
    if old and new and old != new and tracks_of(project).model == tracks_of(variant).model:
        _warn_if_same_prices(project, variant)


def _warn_if_same_prices(base: Project, variant: Project) -> None:
    old, new = base.config.target, variant.config.target
    if old and new and new.prices and new.prices == old.prices:
        notice(f"Variant {variant.variant} has another model, but the same `prices` as [target].")
