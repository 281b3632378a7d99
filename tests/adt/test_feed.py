"""The hospital's feed, sent by another library's client and parsed by a third."""

import socket
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from hl7.client import MLLPClient
from hl7apy.parser import parse_message

from painwatch.adt.config import FeedConfig
from painwatch.api.service import Service
from painwatch.settings import Settings, SettingsError
from receivers import Hl7
from scripted import ScriptedPerception, calm, grimace
from support import ADMIN, bearer, eventually, free_port, play, run, tool

CONFIG = """
port = {port}

[[sender]]
application = "HIS"
facility = "GENERAL"
addresses = ["127.0.0.1"]

[beds]
"4E^401^A" = "a"
"4E^401^B" = "b"
"4E^402^A^MAIN" = "c"
"4E^409^A" = "not made"
"""
A, B, C, THEATRE = "4E^401^A", "4E^401^B", "4E^402^A^MAIN", "OR^1^1"
_ids = count(1)


def adt(event, patient="P1", place=A, prior="", id=None, header="P|2.5", sender="HIS|GENERAL"):
    return (
        f"MSH|^~\\&|{sender}|PAINWATCH||20270104120000||ADT^{event}|{id or next(_ids)}|{header}\r"
        f"EVN|{event}|20270104120000\r{visit(patient, place, prior)}DG1|1||Secretitis\r"
    )


def visit(patient, place, prior=""):
    name = "Núñez^Ana||19500101|F|||1 Hidden Road"
    return f"PID|1||999^^^^SS~{patient}^^^GENERAL^MR||{name}\rPV1|1|I|{place}|||{prior}\r"


class Hospital:
    def __init__(self, client, port):
        self._client = client
        self.port = port

    def ack(self, message):
        data = message if isinstance(message, bytes) else message.encode()
        with MLLPClient("127.0.0.1", self.port) as connection:
            answer = connection.send(b"\x0b" + data + b"\x1c\r")
        return parse_message(answer.strip(b"\x0b\x1c\r").decode("latin-1"), find_groups=False)

    def send(self, *arguments, **options):
        return self.ack(adt(*arguments, **options)).msa.msa_1.value

    def census(self):
        beds = self._client.items("/v1/beds")
        occupied = [bed for bed in beds if bed["stay"] and not bed["stay"]["discharged_at"]]
        return {bed["bed"]: bed["stay"]["patient"] for bed in occupied}

    def stay(self, bed):
        return self._client.get(f"/v1/beds/{bed}").json()["stay"]["id"]


@pytest.fixture
def config(tmp_path):
    (tmp_path / "adt.toml").write_text(CONFIG.format(port=free_port()))
    return tmp_path / "adt.toml"


@pytest.fixture
def service(config, monkeypatch):
    monkeypatch.setattr("painwatch.monitor.live.Perception", ScriptedPerception)
    return Service(Settings(admin_token=ADMIN, adt_file=config))


@pytest.fixture
def his(client, config):
    for bed in "abc":
        client.put(f"/v1/beds/{bed}", json={"ward": "east"})
    return Hospital(client, FeedConfig.read(config).port)


def test_a_stay_is_admitted_moved_and_discharged_and_only_its_identifier_is_kept(his, client):
    ack = his.ack(adt("A01", id="m-1"))
    assert (ack.msa.msa_1.value, ack.msa.msa_2.value) == ("AA", "m-1")
    assert (ack.msh.msh_5.value, ack.msh.msh_9.value) == ("HIS", "ACK^A01^ACK")
    stay = his.stay("a")
    assert (his.send("A02", place=B.lower(), prior=A), his.census()) == ("AA", {"b": "P1"})
    assert (his.send("A12", place=A), his.census(), his.stay("a")) == ("AA", {"a": "P1"}, stay)
    assert (his.send("A03"), his.census()) == ("AA", {})
    assert (his.send("A13"), his.census(), his.stay("a")) == ("AA", {"a": "P1"}, stay)
    assert "discharged" in {gap["reason"] for gap in client.items("/v1/beds/a/gaps")}
    assert (his.send("A11"), his.census()) == ("AA", {})

    audit = client.items("/v1/audit", who="HIS (ADT feed)")
    assert len(audit) == 8 and "P1" not in str(audit)
    stored = b"".join(file.read_bytes() for file in Settings().data_dir.iterdir())
    assert not any(
        word in stored for word in (b"Hidden", b"Secretitis", b"19500101", "ñez".encode())
    )


def test_a_discharge_leaves_an_unanswered_alarm_before_the_nurse(his, client):
    def raised():
        return [(a["patient"], a["repeats"]) for a in client.alarms(bed="a", state="raised")]

    nurse = bearer(client.token("nurse", wards=["east"]))
    his.send("A01")
    with Hl7() as pager:
        pager.subscribe(client)
        first = client.raise_alarm("a", escalate_seconds=2)
        his.send("A03")
        eventually(
            lambda: "before the discharge, estimated VAS 7, unanswered" in "".join(pager.got)
        )
    assert client.delete(f"/v1/stays/{first['stay']}").status_code == 409

    his.send("A01", "P2")
    client.raise_alarm("a")
    assert eventually(lambda: len(raised()) == 2) and raised() == [("P2", 0), ("P1", 0)]
    his.send("A02", "P2", B, A)
    assert raised() == [("P1", 0)]
    client.make("/v1/beds/a/admit", patient="P3")
    client.make("/v1/beds/a/discharge")
    assert raised() == [("P1", 0)]
    answered = client.post(f"/v1/alarms/{first['id']}/acknowledge", headers=nurse).json()
    assert (answered["state"], answered["end_reason"]) == ("resolved", "discharged")


def test_a_repeat_changes_nothing_but_a_reused_control_id_still_counts(his):
    assert his.send("A01", id="7") == his.send("A03", id="8") == his.send("A01", id="7") == "AA"
    assert his.census() == {}
    assert (his.send("A01", "P2", id="7"), his.census()) == ("AA", {"a": "P2"})
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: his.send("A01", "P3", B, id="9"), range(4))) == {"AA"}
    assert his.stay("b") == his.stay("a") + 1


@pytest.mark.parametrize(
    ("message", "code", "error"),
    [
        (b"", "AR", "100"),
        (b"\xff\x00 no HL7", "AR", "100"),
        (b"MSH", "AR", "100"),
        (b"MSH|^~\\&|HIS|GENERAL", "AR", "200"),
        (adt("A01", sender="LAB|GENERAL"), "AR", "204"),
        (adt("A01", sender="HIS|OTHER"), "AR", "204"),
        (adt("A01", header="T|2.5"), "AR", "202"),
        (adt("A01", header="P|3"), "AR", "203"),
        (adt("A01").replace("ADT^", "ORU^"), "AR", "200"),
        (adt("A01") + adt("A01", "P2"), "AR", "100"),
        (adt("A01").replace("PID", "ZID"), "AE", "101"),
        (adt("A01").replace("999^^^^SS~P1", ""), "AE", "101"),
        (adt("A01").replace("PV1", "ZV1"), "AE", "100"),
        (adt("A01", "x" * 200), "AE", "102"),
        (adt("A01", "É").encode("latin-1"), "AE", "102"),
        (adt("A02", place=""), "AE", "101"),
        (adt("A01", place="4E^409^A"), "AE", "204"),
        (adt("A01", header="T|2.5|||AL|NE"), "CR", "202"),
        (adt("A01", "x" * 200, header="P|2.5|||AL|NE"), "CE", "102"),
    ],
)
def test_a_bad_message_changes_nothing_and_its_ack_says_why(his, caplog, message, code, error):
    ack = his.ack(message)
    assert (ack.msa.msa_1.value, ack.err.err_3.value[:3], his.census()) == (code, error, {})
    assert "P1" not in caplog.text + ack.to_er7()


def test_messages_are_read_as_systems_really_send_them(his):
    assert his.ack(adt("A01", "A\\T\\1").replace("\r", "\r\n")).msa.msa_1.value == "AA"
    latin = adt("A04^ADT_A01", "É 2", f"{B}^MAIN&1.2&ISO^^N", header="P|2.3|||AL|NE||8859/1")
    assert his.ack(latin.encode("latin-1")).msa.msa_1.value == "CA"
    assert his.send("A01", "P3", "4E^402^A^ANNEX") == his.send("A08", "P4", C) == "AA"
    assert his.census() == {"a": "A&1", "b": "É 2"}

    framed = b"".join(b"\x0b%s\x1c\r\n" % adt("A03", p).encode() for p in ("A\\T\\1", "É 2"))
    with socket.create_connection(("127.0.0.1", his.port)) as connection:
        for start in range(0, len(framed), 50):
            connection.sendall(framed[start : start + 50])
        eventually(lambda: his.census() == {})


def test_a_patient_whose_bed_is_still_taken_comes_when_the_feed_frees_it(his):
    his.send("A01")
    assert (his.send("A01", "P2"), his.census()) == ("AE", {"a": "P1"})
    assert (his.send("A03"), his.census()) == ("AA", {"a": "P2"})
    assert his.send("A01", "by mistake") == "AE"
    assert (his.send("A11", "by mistake"), his.census()) == ("AA", {"a": "P2"})
    assert (his.send("A03", "P2"), his.census()) == ("AA", {})


def test_two_patients_swap_beds_and_keep_their_stays_and_alarms(his, client):
    his.send("A01")
    his.send("A01", "P2", B)
    for bed in "ab":
        client.raise_alarm(bed)
    stays = his.stay("a"), his.stay("b")
    assert his.ack(adt("A17", "P1", B, A) + visit("P2", A, B)).msa.msa_1.value == "AA"
    assert (his.census(), (his.stay("b"), his.stay("a"))) == ({"a": "P2", "b": "P1"}, stays)
    assert {a["bed"]: a["patient"] for a in client.alarms(state="raised")} == his.census()
    assert (his.send("A02", "P1", A, B), his.send("A02", "P2", B, A)) == ("AE", "AA")
    assert {a["bed"]: a["patient"] for a in client.alarms(state="raised")} == {"a": "P1", "b": "P2"}


def test_a_patient_who_is_there_before_the_message_is_never_left_unwatched(his, client):
    with client.socket("a") as camera:
        play(camera, calm, 1)
        stay = his.stay("a")
        assert (his.send("A01"), his.stay("a")) == ("AA", stay)
        assert (his.send("A11"), his.census()) == ("AA", {"a": None})
        play(camera, grimace, 1)
        eventually(client.alarms)
        his.send("A01", "P2", B)
        assert (his.send("A02", "P2", A, B), his.census()) == ("AA", {"a": "P2"})
        assert play(camera, calm, 1)[-1]["status"] == "ok"
    assert [alarm["stay"] for alarm in client.alarms(state="raised")] == [stay]


def test_only_leaving_the_ward_ends_a_watch_and_not_another_visit(his):
    his.send("A01")
    stay = his.stay("a")
    for event in ("A04", "A02", "A03", "A11"):
        assert (his.send(event, "P1", "XRAY^1", "XRAY^2"), his.census()) == ("AA", {"a": "P1"})
    assert (his.send("A02", "P1", THEATRE, A), his.census()) == ("AA", {})
    assert (his.send("A12", "P1", A, THEATRE), his.stay("a"), his.census()) == (
        "AA",
        stay,
        {"a": "P1"},
    )


def test_a_merged_identifier_renames_the_stay(his):
    his.send("A01")
    assert his.ack(adt("A40", "P9") + "MRG|P1^^^GENERAL^MR\r").msa.msa_1.value == "AA"
    assert his.census() == {"a": "P9"}


def test_without_the_database_a_message_is_rejected_and_can_be_sent_again(his, outage):
    with outage():
        assert his.send("A01", id="again") == "AR"
    eventually(lambda: his.send("A01", id="again") == "AA")
    assert his.census() == {"a": "P1"}


def test_another_address_and_an_endless_block_are_hung_up_on(his):
    def is_hung_up_on(data, source):
        with socket.create_connection(("127.0.0.1", his.port), 30, (source, 0)) as connection:
            try:
                connection.sendall(data)
                return connection.recv(1) == b""
            except ConnectionError:
                return True

    assert is_hung_up_on(b"\x0b" + adt("A01").encode() + b"\x1c\r", "127.0.0.2")
    assert is_hung_up_on(b"\x0b" + b"x" * 3_000_000, "127.0.0.1")
    assert (his.census(), his.send("A01")) == ({}, "AA")


class TestOverTls:
    @pytest.fixture
    def config(self, config, tmp_path):
        pem = tmp_path / "feed.pem"
        line = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout - -out -"
        pem.write_bytes(
            subprocess.run([tool("openssl"), *line.split()], capture_output=True).stdout
        )
        config.write_text(f"certificate = '{pem}'\n{config.read_text()}")
        return config

    def test_it_admits(self, his, tmp_path):
        trust = ssl.create_default_context(cafile=tmp_path / "feed.pem")
        plain = socket.create_connection(("127.0.0.1", his.port), 30)
        with trust.wrap_socket(plain, server_hostname="localhost") as connection:
            connection.sendall(b"\x0b" + adt("A01").encode() + b"\x1c\r")
            assert b"MSA|AA" in connection.recv(1000)
        assert his.census() == {"a": "P1"}


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ('addresses = ["127.0.0.1"]', "", "addresses: Field required"),
        ("[[sender]]", "[[senders]]", "sender: Field required"),
        ("4E^401^B", "4e^401^a ", "twice"),
        ('"4E^401^B"', "4E^401^B", "line 11"),
    ],
)
def test_a_wrong_file_is_named_with_its_fault(config, old, new, named):
    config.write_text(config.read_text().replace(old, new))
    with pytest.raises(SettingsError, match=named):
        FeedConfig.read(config)


def test_a_port_in_use_stops_the_start(config):
    with socket.create_server(("127.0.0.1", FeedConfig.read(config).port)):
        result = run("serve", "--port", 0, adt_file=config)
    assert result.returncode == 1 and "the feed cannot listen" in result.stderr
