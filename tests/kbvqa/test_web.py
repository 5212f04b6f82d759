from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

import kbvqa
from kbvqa.web.guard import MAX_BODY_BYTES, MAX_UPLOAD_BYTES

FACT = {"subject": "cat", "relation": "Desires", "target": "a visit from another site"}


@pytest.fixture
def client(url):
    with httpx.Client(base_url=url, timeout=120, trust_env=False) as opened:
        yield opened


def question(text="What is it?", photo="cat", **more):
    return {"photo": photo, "question": text, "prior": "none"} | more


def test_upload_once_then_ask_explain_and_audit(client, cat, lesson, count_answers):
    photo = client.post("/api/photos", files={"image": ("chat é.jpg", cat.read_bytes())}).json()["id"]
    answer = client.post("/api/ask", json=question(lesson.question, photo)).json()
    assert answer["facts"][0]["id"] == lesson.fact.id
    assert client.get("/api/audits/details", params={"id": answer["id"]}).json()[0]["image"] == "chat é.jpg"
    assert lesson.fact.id in client.get("/api/audits/answer", params={"id": answer["id"], "export": "csv"}).text

    before = count_answers()
    what_if = client.post("/api/ask", json=question(lesson.question, photo, without=[lesson.fact.id])).json()
    assert lesson.fact.id not in [fact["id"] for fact in what_if["facts"]]
    assert client.post("/api/explain", json=question(lesson.question, photo)).content.startswith(b"\x89PNG")
    assert count_answers() == before


def test_the_api_is_described_and_needs_no_other_site(client):
    assert {"/api/ask", "/api/facts", "/health"} <= client.get("/openapi.json").json()["paths"].keys()
    assert client.get("/docs").status_code == 404
    policy = client.get("/").headers["content-security-policy"]
    assert "default-src 'self'" in policy
    assert "frame-ancestors 'none'" in policy


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "other.example", "Origin": "http://other.example"},
        {"Host": "localhost.other.example"},
    ],
)
def test_another_site_can_neither_write_nor_read(client, store, headers):
    assert client.post("/api/facts", json=FACT, headers=headers).status_code == 403
    assert client.get("/api/audits/latest", headers=headers).status_code == 403
    assert kbvqa.audit("neighbourhood", concept=FACT["target"], store=store) == []


@pytest.mark.parametrize("host", ["localhost:8000", "127.0.0.1", "[::1]:8000"])
def test_loopback_is_known_by_each_of_its_names(client, host):
    assert client.get("/api/about", headers={"Host": host, "Origin": f"http://{host}"}).status_code == 200


def test_a_token_guards_all_but_health_and_the_page(guarded):
    address, token = guarded
    with httpx.Client(base_url=address, trust_env=False) as client:
        assert [client.get(path).status_code for path in ("/health", "/", "/static/main.js")] == [200] * 3
        for path, methods in client.get("/openapi.json").json()["paths"].items():
            for method in methods.keys() if path != "/health" else ():
                assert client.request(method, path).status_code == 401
        for given, status in ((token, 200), (token[:-1], 401), ("é", 401)):
            headers = {"Authorization": f"Bearer {given}".encode(), "Host": "kbvqa.example"}
            assert client.get("/api/about", headers=headers).status_code == status


def test_no_request_names_a_path_or_cypher(client, cat):
    assert client.post("/api/ask", json=question(photo=str(cat))).status_code == 404
    assert "offers the models" in client.post("/api/ask", json=question(model=str(cat.parent))).json()["detail"]
    assert client.post("/api/ask", json=question(store=str(cat.parent))).status_code == 422
    assert "no parameter 'store'" in client.get("/api/audits/latest", params={"store": "elsewhere"}).json()["detail"]
    assert "no audit named" in client.get("/api/audits/RETURN 1").json()["detail"]
    assert client.get("/static/%2e%2e/app.py").status_code == 404


@pytest.mark.parametrize(
    ("path", "request_", "status", "cause"),
    [
        ("/api/photos", {"files": {"image": ("notes.txt", b"text")}}, 400, "notes.txt is not an image"),
        ("/api/photos", {}, 422, "image"),
        ("/api/ask", {"json": question(" ")}, 400, "empty"),
        ("/api/ask", {"json": question("why " * 300)}, 400, "the limit is 1,000"),
        ("/api/ask", {"json": question("w" * MAX_BODY_BYTES)}, 413, "128 kB"),
        ("/api/ask", {"json": question(top=0)}, 422, "top"),
        ("/api/ask", {"content": iter([b"{}"])}, 411, "Content-Length"),
        ("/api/ask", {"content": rb'{"photo": "cat", "question": "a\ud800"}'}, 422, "question"),
        ("/api/ask", {"content": b"[" * 50_000}, 400, "body"),
        ("/api/facts", {"json": FACT | {"target": ""}}, 400, "target is empty"),
    ],
)
def test_bad_input_gets_one_sentence(client, path, request_, status, cause):
    headers = {"Content-Type": "application/json"} if "content" in request_ else {}
    reply = client.post(path, headers=headers, **request_)
    assert reply.status_code == status
    assert cause in reply.json()["detail"]


def test_uploads_and_rows_are_limited(client):
    for excess in (1, 2 * MAX_BODY_BYTES):
        reply = client.post("/api/photos", files={"image": bytes(MAX_UPLOAD_BYTES + excess)})
        assert (reply.status_code, "32 MB" in reply.text) == (413, True)
    assert "at most 1,000" in client.get("/api/audits/latest", params={"limit": 1001}).json()["detail"]


def test_twenty_clients_at_once_are_all_recorded(client, store):
    def visit(number):
        answer = client.post("/api/ask", json=question(f"What is number {number}?")).raise_for_status().json()
        return answer["id"], client.get("/api/audits/details", params={"id": answer["id"]}).json()[0]["question"]

    with ThreadPoolExecutor(20) as clients:
        ids, questions = zip(*clients.map(visit, range(20)), strict=True)
    assert questions == tuple(f"What is number {number}?" for number in range(20))
    assert {row["answer_id"] for row in kbvqa.audit("latest", store=store)} == set(ids)
