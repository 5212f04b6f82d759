"""A Neo4j server that is down, refuses the password or restarts."""

import os
import socket
import subprocess
from pathlib import Path

import pytest

from ingest import load
from kb import catalogue
from kb.errors import KbvqaError
from kb.store import open_store, server
from tests.stores import run_load, whole_graph, write_facts

SCRIPT = Path(__file__).parents[3] / "scripts" / "neo4j.sh"
PASSWORD = 'a "hidden" \\word'


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved


@pytest.fixture
def facts(tmp_path):
    return write_facts(tmp_path / "facts.csv", *(f"thing {n},IsA,kind {n % 7}" for n in range(300)))


def assert_clear_failure(result, message):
    assert result.returncode == 2
    assert message in result.stderr
    assert "Traceback" not in result.stderr
    assert "hidden" not in result.stdout + result.stderr


def test_a_server_that_is_down_is_named(closed_port, facts, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", PASSWORD)
    address = f"neo4j://127.0.0.1:{closed_port.getsockname()[1]}"
    assert_clear_failure(run_load(facts, "--store", address), f"{address} cannot be reached")


def test_a_wrong_password_is_named_and_not_shown(neo4j_address, facts, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", PASSWORD)
    assert_clear_failure(run_load(facts, "--store", neo4j_address), "refused the credentials")


def test_an_unknown_database_is_named(neo4j_address, monkeypatch):
    monkeypatch.setenv("NEO4J_DATABASE", "absent")
    with pytest.raises(KbvqaError, match="has no database 'absent'"):
        open_store(neo4j_address)


@pytest.mark.parametrize(
    "address",
    ["neo4j://me:hidden@127.0.0.1", "bolt://127.0.0.1:hidden", "neo4j://127.0.0.1?password=hidden", "http://hidden"],
)
def test_a_bad_address_is_refused_and_not_shown(address):
    with pytest.raises(KbvqaError, match="address") as raised:
        open_store(address)
    assert "hidden" not in str(raised.value)


@pytest.mark.usefixtures("neo4j_address")
def test_a_load_outlives_a_server_that_is_killed_and_restarted(closed_port, facts, tmp_path, monkeypatch, capsys):
    port = closed_port.getsockname()[1]
    closed_port.close()
    monkeypatch.setenv("NEO4J_PASSWORD", PASSWORD)
    settings = {"NEO4J_PORT": str(port), "NEO4J_FOLDER": str(tmp_path / "neo4j"), "NEO4J_PAGECACHE": "64m"}
    settings["JAVA_TOOL_OPTIONS"] = "-XX:TieredStopAtLevel=1"  # starts in half the time
    servers = []

    def start():
        servers.append(subprocess.Popen([SCRIPT], env=os.environ | settings, stdout=subprocess.PIPE, text=True))

    def for_each(transaction, rows, query, original=server.ServerTransaction.for_each):
        if len(servers) == 1 and "subject" in rows.columns and "thing 150" in rows["subject"]:
            servers[0].kill()
            servers[0].wait()
            start()
        original(transaction, rows, query)

    monkeypatch.setattr(server.ServerTransaction, "batch_rows", 100)
    monkeypatch.setattr(server.ServerTransaction, "for_each", for_each)
    monkeypatch.setattr(server, "RETRY_SECONDS", 180)
    try:
        start()
        assert any("Started." in line for line in servers[0].stdout)
        with open_store(f"neo4j://127.0.0.1:{port}", create=True) as store:
            assert load(facts, store, index=False).loaded == 300
            load(facts, tmp_path / "clean", index=False)
            assert whole_graph(store) == whole_graph(open_store(tmp_path / "clean"))
    finally:
        for process in servers:
            process.kill()
            process.communicate()
    messages = capsys.readouterr().err
    assert len(servers) == 2
    assert "Trying again" in messages
    logs = "".join(path.read_text() for path in tmp_path.glob("neo4j/logs/*.log"))
    assert "hidden" not in messages + logs + str(catalogue.list_loads())
