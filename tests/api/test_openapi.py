import subprocess
import sys
from pathlib import Path

import pytest

from support import ADMIN

# It makes up URLs, so nothing that it stores may be sent to, and no test message may be sent.
_CONFIG = """
[parameters]
"path.bed" = "a"

[[operations]]
include-path-regex = "^/v1/wards/[^/]+(/tunings|/adjustments)?$"
parameters = { "path.ward" = "w" }

[[operations]]
include-path = "/v1/events"
enabled = false

[[operations]]
include-name = ["POST /v1/destinations", "POST /v1/webhooks"]
checks.positive_data_acceptance.enabled = false

[[operations]]
include-name = ["POST /v1/tokens", "PUT /v1/beds/{bed}"]
checks.positive_data_acceptance.expected-statuses = ["2xx", 409, 422]

[[operations]]
include-name = ["POST /v1/beds/{bed}/assessments", "POST /v1/beds/{bed}/same-patient"]
checks.positive_data_acceptance.expected-statuses = ["2xx", 404, 409, 422]

[[operations]]
include-name = "GET /v1/beds/{bed}/timeline.csv"
checks.positive_data_acceptance.expected-statuses = ["2xx", 404, 422]

[[operations]]
include-path = "/v1/session"
enabled = false

[[operations]]
include-path-regex = "^/fhir/(Observation|Flag)(/_search)?$"
checks.positive_data_acceptance.expected-statuses = ["2xx", 400]
"""
# A schema cannot say which dates and zones exist, or compare two fields. Only a refusal for such a
# reason is let through, so that any other one on the same route still fails.
_HOOKS = """
import schemathesis
from schemathesis.openapi.checks import RejectedPositiveData

REASONS = (
    "give a date like",
    "a time zone is named like",
    "the range is empty",
    "the range begins in the future",
    "a handover covers 48 hours at most",
    "give either a `point`, or `fit` as true",
)


@schemathesis.hook
def filter_failure(context, failure, case, response):
    if not isinstance(failure, RejectedPositiveData) or response.status_code != 422:
        return True
    messages = [each["msg"] for each in response.json()["detail"]]
    return not all(any(reason in message for reason in REASONS) for message in messages)
"""


@pytest.mark.slow
def test_schemathesis_finds_the_api_as_it_is_described(client, tmp_path, monkeypatch):
    monkeypatch.setattr("painwatch.delivery.channels.attempt", lambda *_: "not sent")
    client.raise_alarm("a", ward="w")
    (tmp_path / "hooks.py").write_text(_HOOKS)
    monkeypatch.setenv("SCHEMATHESIS_HOOKS", str(tmp_path / "hooks.py"))
    (tmp_path / "schemathesis.toml").write_text(_CONFIG)
    line = [Path(sys.executable).with_name("schemathesis"), "run", f"{client.url}/openapi.json"]
    line += ["-H", f"Authorization: Bearer {ADMIN}", "--seed", "0", "--max-examples", "15"]
    result = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
