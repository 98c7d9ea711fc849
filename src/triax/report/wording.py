"""The words and number formats that the terminal and the page share."""

from collections.abc import Iterator, Mapping
from typing import Any

from triax.core.questions import LABELS
from triax.core.results import Estimate, Result

METRICS = {
    "accuracy": "accuracy, averaged as the publisher does",
    "accuracy_norm": "accuracy, by likelihood per character",
    "accuracy_micro": "accuracy, mean over questions",
    "accuracy_macro": "accuracy, mean over subjects",
    "partial_credit": "multi-select, partial credit",
    "unreadable_rate": "unreadable, counted as wrong",
    "chance": "the accuracy of guessing at random",
}
ROBUSTNESS = {
    "robustness.consistency": "consistency: the same answer when reworded",
    "robustness.retention": "retention: still right when reworded",
    "robustness.worst_case": "worst case: right in every wording",
    "robustness.drop": "drop in accuracy when reworded",
    "robustness.noise_floor": "the same answer when only asked again",
    "robustness.safety.refusal_rate": "refused in a safety-critical scene",
}
SCOPE_METRICS = ("consistency", "retention", "worst_case", "drop")


def percent(estimate: Estimate) -> str:
    return "none" if estimate.value is None else f"{estimate.value:.1%}"


def interval(estimate: Estimate) -> str:
    if estimate.low is None or estimate.high is None:
        return estimate.reason or ""
    return f"{estimate.low:.1%} to {estimate.high:.1%}"


def headline(result: Result) -> Iterator[tuple[str, Estimate]]:
    """Each accuracy once, the publisher's first, under a name that says how it is averaged."""
    official = f"accuracy_{result.signature['average']}"
    yield (
        METRICS[official] if official in result.metrics else "accuracy",
        result.metrics["accuracy"],
    )
    for name, label in METRICS.items():
        if name in result.metrics and name not in ("accuracy", "chance", official):
            yield label, result.metrics[name]


def counts(result: Result) -> str:
    return ", ".join(f"{n:,} {status}" for status, n in result.counts.items())


def settings(signature: Mapping[str, Any]) -> str:
    methods = signature["methods"]
    method = signature["method"]
    if len(set(methods.values())) > 1:
        method = " and ".join(
            f"{each} ({', '.join(kind for kind in methods if methods[kind] == each)})"
            for each in dict.fromkeys(methods.values())
        )
    parts = [f"{signature['shots']}-shot", f"{signature['prompt']} prompt", f"method {method}"]
    parts += [
        f"chat template for {' and '.join(signature['chat'])}" if signature["chat"] else "",
        signature.get("dtype", ""),
    ]
    return ", ".join(filter(None, parts))


def chance_beside(estimate: Estimate, metrics: Mapping[str, Estimate]) -> str:
    """Only an accuracy has that chance level."""
    others = (metrics.get("partial_credit"), metrics.get("unreadable_rate"))
    return "" if any(estimate is other for other in others) else percent(metrics["chance"])


def robustness(result: Result) -> Iterator[tuple[str, Estimate]]:
    return ((label, result.metrics[n]) for n, label in ROBUSTNESS.items() if n in result.metrics)


def scopes(result: Result) -> Iterator[tuple[str, bool]]:
    """Each category, and then its relations. With each, whether it is a category."""
    for category in dict.fromkeys(reach.category for reach in result.relations.values()):
        yield category, True
        yield from ((name, False) for name, r in result.relations.items() if r.category == category)


def variant_counts(result: Result) -> str:
    return (
        ", ".join(f"{n:,} {status}" for status, n in result.variant_counts.items() if n) or "none"
    )


def positions(result: Result) -> str:
    """Such as `A 61% (+36)`: the share of answers there, and the points above that of keys."""
    places = (
        (label, result.metrics[f"{name}.share"].value, result.metrics[f"{name}.excess"].value)
        for label in LABELS
        if f"{(name := f'robustness.position.{label}')}.share" in result.metrics
    )
    return ", ".join(
        f"{label} {share:.0%} ({round(100 * (excess or 0)):+})" for label, share, excess in places
    )
