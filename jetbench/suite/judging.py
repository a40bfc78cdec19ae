"""Holds a run's results against their baselines and their budgets."""

from typing import List, Sequence

from jetbench.history.baselines import baseline_of
from jetbench.history.runs import figures_of
from jetbench.history.store import Store
from jetbench.record import Record, headlines, kind_of
from jetbench.record.differences import changes_since, is_lasting
from jetbench.record.types.history import Budget, Change, Gate
from jetbench.stats.baseline import judge_night
from jetbench.stats.ratio import overall_verdict
from jetbench.suite.blame import reconsider, weigh_reference
from jetbench.suite.config import Suite
from jetbench.suite.model_config import SuiteModel


def judge_against_baselines(record: Record, store: Store, suite: Suite) -> List[str]:
    """Sets the verdict, the gates and the changes. Gives the models to measure again."""
    board_id = record.details["board_id"]
    figures = [
        (figure, result.details.get("first_runs", len(figure.trials)))
        for result in headlines(record)
        for figure in figures_of(result)
        if figure.series.metric in suite.gate
    ]
    gates, doubtful, baselines = [], [], {}
    for (series, value, trials), first_runs in figures:
        gate = Gate(
            **series.named(),
            verdict="no-baseline",
            value=value,
            baseline=None,
            ratio=None,
            baseline_runs=0,
        )
        baseline = baseline_of(store, board_id, series)
        if baseline:
            first, again = trials[:first_runs], trials[first_runs:]
            judged = judge_night(baseline.past, first, again, suite.threshold, len(figures))
            gate["verdict"], gate["value"], gate["baseline"] = judged[:3]
            gate["ratio"], gate["baseline_runs"] = judged.ratio.to_dict(), len(baseline.runs)
            gate["measured_again"] = bool(again)
            doubtful += [gate] * judged.wants_more
            if judged.verdict == "slower" or series.model not in baselines:
                baselines[series.model] = baseline.runs
        gates.append(gate)
    changes: List[Change] = []
    for model, runs in baselines.items():
        own = changes_since(model, store.record(runs[0]), store.record(runs[-1]), record)
        changes += [each for each in own if each not in changes]
        weigh_reference(record, store, model, runs)
        for gate in (each for each in gates if each["model"] == model):
            reconsider(gate, record, suite.threshold, any(map(is_lasting, own)))
    verdict = overall_verdict((gate["verdict"] for gate in gates), "no-baseline")
    record.details.update({"verdict": verdict, "gates": gates, "changes": changes})
    record.details["threshold"] = suite.threshold
    return [gate["model"] for gate in doubtful if gate["verdict"] != "slower"]


def fell_to_the_cpu(record: Record, store: Store, models: Sequence[SuiteModel]) -> List[str]:
    """Such a model starts a new series, so no gate would notice the worst regression of all."""
    free_to_choose = {model.name for model in models if model.settings.device is None}
    return sorted(
        {
            result.model
            for result in headlines(record)
            if result.device == "cpu" and result.model in free_to_choose
            for figure in figures_of(result)[:1]
            if baseline_of(store, record.details["board_id"], figure.series._replace(device="gpu"))
        }
    )


def budgets_of(record: Record, models: Sequence[SuiteModel]) -> List[Budget]:
    """One that could not be measured is not met."""
    limits = {model.name: model.budgets for model in models}
    budgets = []
    for result in headlines(record):
        for metric, limit in limits[result.model].items():
            value = result.value(metric)
            is_floor = kind_of(metric).more_is_better
            met = value is not None and (value >= limit if is_floor else value <= limit)
            budgets.append(
                Budget(
                    model=result.model,
                    batch=result.batch,
                    metric=metric,
                    limit=limit,
                    value=value,
                    met=met,
                )
            )
    return budgets
