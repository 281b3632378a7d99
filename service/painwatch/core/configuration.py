"""What an admin's settings, of a bed or of its ward, do to the bed's record."""

from painwatch.core import actions, lifecycle
from painwatch.core.actions import ConflictError, open_stay
from painwatch.core.bed import Bed
from painwatch.core.changes import Draft
from painwatch.core.ward import WardRules


def configure(draft: Draft, action: actions.Configure) -> None:
    """Gives the bed its ward, that ward's rules, and the options that are named."""
    bed = draft.bed
    check_admitted(bed, action.rules)
    inherited = {}
    if action.ward != bed.ward:
        inherited = _inherited(bed.rules, action.rules)
    options = bed.options.model_copy(update={**inherited, **action.options})
    draft.set(ward=action.ward, rules=action.rules, options=options)
    if action.rules.require_admission and bed.awaits_first_stay:
        draft.set(vacant=True)
    if bed.occupied:
        draft.put_stay(open_stay(bed).model_copy(update={"ward": action.ward}))
    lifecycle.follow_mode(draft, action.time)
    # Alarms that still need a nurse follow their bed to its new ward.
    for alarm in draft.bed.alarms:
        lifecycle.relocate(draft, alarm, action.time)


def _inherited(former: WardRules, joined: WardRules) -> dict[str, object]:
    """Returns what a bed takes from its new ward. Its own shadow mode lasts, and a ward's not."""
    inherited = dict(joined.tuned_limits)
    if "shadow" in (former.mode, joined.mode):
        inherited["mode"] = joined.mode
    return inherited


def check_admitted(bed: Bed, rules: WardRules) -> None:
    """Refuses to bring a stay that a camera may have opened under rules that forbid those."""
    is_new_rule = rules.require_admission and not bed.rules.require_admission
    if is_new_rule and bed.occupied and open_stay(bed).patient is None:
        raise ConflictError(
            f"the ward requires an admission, and bed {bed.name!r} has an anonymous stay: "
            "name its patient or discharge it first"
        )
