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
include-path = "/v1/events"
enabled = false

[[operations]]
include-name = ["POST /v1/destinations", "POST /v1/webhooks"]
checks.positive_data_acceptance.enabled = false

[[operations]]
include-name = ["POST /v1/tokens", "PUT /v1/beds/{bed}", "POST /v1/beds/{bed}/same-patient"]
checks.positive_data_acceptance.expected-statuses = ["2xx", 409, 422]

[[operations]]
include-name = "POST /v1/beds/{bed}/assessments"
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


@pytest.mark.slow
def test_schemathesis_finds_the_api_as_it_is_described(client, tmp_path, monkeypatch):
    monkeypatch.setattr("painwatch.delivery.channels.attempt", lambda *_: "not sent")
    client.raise_alarm("a")
    (tmp_path / "schemathesis.toml").write_text(_CONFIG)
    line = [Path(sys.executable).with_name("schemathesis"), "run", f"{client.url}/openapi.json"]
    line += ["-H", f"Authorization: Bearer {ADMIN}", "--seed", "0", "--max-examples", "15"]
    result = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
