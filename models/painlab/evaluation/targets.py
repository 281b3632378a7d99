"""What the default bundle is meant to reach."""

from painlab.evaluation.patients import AT_REST, THEN
from painlab.evaluation.photos import GRIMACES, OLDER, STILLS
from painlab.evaluation.rendered import AGAINST_TEACHER, WITH_BASELINE
from painlab.evaluation.sequences import CAUGHT, FALSE_ALARMS, HOURS, SEQUENCES
from painmodels.bundle import Result

_AT_LEAST = {
    (STILLS, GRIMACES): 0.85,
    (SEQUENCES, CAUGHT): 0.95,
    (WITH_BASELINE, "Level macro F1"): 0.8,
    (WITH_BASELINE, "Level macro F1, yaw over 75"): 0.7,
    (WITH_BASELINE, "Mean action-unit correlation"): 0.8,
}
_AT_MOST = {(STILLS, OLDER): 0.05, (AT_REST, "Alarmed, all"): 0.005}


def verdict(result: Result) -> str:
    """Returns the result's target and whether it is met, or nothing if it has none."""
    key = (result.data, result.measure)
    least = _AT_LEAST.get(key)
    most = _AT_MOST.get(key)
    if result.data == AGAINST_TEACHER:
        least = 0.8
    elif result.data == THEN and "grimace" in result.measure:
        least = 1
    elif result.data == THEN or (result.data == AT_REST and result.measure.startswith("Alarmed")):
        most = most or 0.02

    if key == (HOURS, FALSE_ALARMS):
        return _in_words("under 1", result.value < 1)
    if least is not None:
        return _in_words(f"at least {least:g}", result.value >= least)
    if most is not None:
        return _in_words(f"at most {most:g}", result.value <= most)
    return ""


def _in_words(target: str, is_met: bool) -> str:
    return f"{target}: {'met' if is_met else 'MISSED'}"
