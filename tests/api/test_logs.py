"""No log holds a token or a patient's reference."""

import logging

import pytest
from pydantic import BaseModel
from sqlalchemy.exc import IntegrityError

from painwatch import logs


@pytest.fixture
def guarded():
    factory = logging.getLogRecordFactory()
    logs.guard()
    yield logging.getLogger("any library")
    logging.setLogRecordFactory(factory)


class Row(BaseModel):
    level: int


def refused_row():
    raise IntegrityError("INSERT", None, Exception("null in a column\nDETAIL: row (MRN-7)"))


@pytest.mark.parametrize("fail", [lambda: Row(level="MRN" + "-7"), refused_row])
def test_a_traceback_says_where_and_not_with_which_values(guarded, caplog, fail):
    try:
        fail()
    except Exception as error:
        guarded.error("It failed", exc_info=ExceptionGroup("several", [error]))
    messages = [line for line in caplog.text.splitlines() if not line.startswith(" ")]
    assert "test_logs.py" in caplog.text and "MRN-7" not in "".join(messages)


def test_tokens_and_queries_are_hidden(guarded, caplog):
    guarded.error("%s %s", "protocols: painwatch, bearer.hunter2", "/fhir/Flag?patient=MRN-7")
    assert caplog.messages == ["protocols: painwatch, bearer.[hidden] /fhir/Flag?[hidden]"]
