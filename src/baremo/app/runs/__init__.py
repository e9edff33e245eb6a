"""Running the set. Read evaluation.py first: it has a run's steps, in order."""

from collections.abc import Sequence

from baremo.app.runs.estimate import Estimate, estimate
from baremo.app.runs.evaluation import Evaluation, RunResult
from baremo.app.runs.experiment import Experiment, variant_names
from baremo.app.runs.live import Trial, try_target
from baremo.app.runs.plan import RunOptions, plan_run
from baremo.app.runs.rescore import Rescoring
from baremo.app.workspace import UseCases
from baremo.domain.experiments import ExperimentResult
from baremo.domain.runs import Run


class Runs(UseCases):
    def run(self, options: RunOptions) -> RunResult:
        """Ask the target, score its answers, decide and save. The eval flow has the same steps."""
        with Evaluation(self.workspace, options) as evaluation:
            evaluation.plan()
            if not evaluation.check_history().reusable_run:
                evaluation.ask_and_score()
                evaluation.decide()
                evaluation.save()
        return evaluation.result

    def experiment(self, names: Sequence[str] = (), resume: bool = False) -> ExperimentResult:
        """Run the target and these variants, or all, on the set, and recommend one."""
        with Experiment(self.workspace, names, resume=resume) as experiment:
            experiment.plan()
            experiment.ask_and_score()
            experiment.decide()
            experiment.save()
        return experiment.result

    def rescore(self, run: str) -> Run:
        """Make a new run of an old one's answers, with today's judge, rubric and thresholds."""
        rescoring = Rescoring(self.workspace)
        rescoring.load(run)
        rescoring.score()
        rescoring.decide()
        rescoring.save()
        return rescoring.result

    def estimate(self, options: RunOptions) -> Estimate:
        """Count a run's requests and estimate its tokens and cost, calling nothing."""
        return estimate(plan_run(self.workspace.as_variant(options.variant), options.selection))

    def estimate_experiment(self, names: Sequence[str] = ()) -> dict[str, Estimate]:
        names = variant_names(self.project, names)
        return {name: self.estimate(RunOptions(variant=name)) for name in names}

    def try_target(self) -> Trial:
        """Call the target once. Nothing is retried, judged or stored."""
        return try_target(self.workspace)
