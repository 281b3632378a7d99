"""What Prometheus reads."""

from prometheus_client import Counter, Gauge, Histogram

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)

RECEIVED = Counter("painwatch_frames_received", "Images that cameras sent")
SCORED = Counter("painwatch_frames_scored", "Frames that got a level")
SKIPPED = Counter("painwatch_frames_skipped", "Frames that gave way to a newer one")
_answers = Counter("painwatch_answers", "Answers to cameras, by their type", ["type"])
ANSWERS = {kind: _answers.labels(kind) for kind in ("reading", "skipped", "error")}

STAGES = Histogram(
    "painwatch_stage_seconds",
    "A frame's wait and its decoding, and each call of a network",
    ["stage"],
    buckets=_SECONDS,
)
WAITING = STAGES.labels("wait")
DECODING = STAGES.labels("decode")
BATCHES = Histogram(
    "painwatch_batch_size", "Rows in a call of a network", ["network"], buckets=(1, 2, 4, 8, 16, 32)
)
ALARM_DELAY = Histogram(
    "painwatch_alarm_delay_seconds", "From the rule's decision to the commit", buckets=_SECONDS
)

ATTEMPTS = Counter("painwatch_deliveries", "Attempts to deliver", ["channel", "outcome"])
DELIVERY_DELAY = Histogram(
    "painwatch_delivery_delay_seconds", "From an event to its acceptance", buckets=_SECONDS
)
OUTBOX = Gauge("painwatch_outbox_waiting", "Deliveries not yet made", ["destination"])
UNHEARD = Gauge("painwatch_beds_unheard", "Monitored beds whose alarms nobody would get")
IN_SHADOW = Gauge("painwatch_beds_in_shadow", "Monitored beds in shadow mode")
ADT_MESSAGES = Counter("painwatch_adt_messages", "Messages of the hospital's feed", ["outcome"])
