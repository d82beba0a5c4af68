import httpx2
import pytest

from harness.office import at, letter
from harness.server import TRAIN, Server


@pytest.fixture
def http(trial):
    headers = {"Authorization": f"Bearer {trial.run('token', by='bo')['token']}"}
    with httpx2.Client(base_url=trial.status["url"], headers=headers, trust_env=False, timeout=60) as client:
        yield client


def test_http_and_the_command_line_give_the_same_answer(trial, http):
    answer = http.post("/api/v1/ask", json={"question": TRAIN}).json()
    untimed = {"trace": None}
    assert answer | untimed == trial.run("ask", TRAIN, by="bo") | untimed
    assert (answer["outcome"], answer["sources"][0]["ref"], answer["sources"][0]["space"]) == (
        "answered",
        "notes",
        "sp_notes",
    )


def test_empty_is_a_success_and_refused_names_a_rule(trial, http):
    assert trial.run("search", TRAIN, by="lee") == {"outcome": "empty", "hits": []}
    assert set(trial.spawn("rogue", by="bo", expect=3)) == {"outcome", "rule", "message", "instead"}
    responses = [
        http.post("/api/v1/ask", json={"question": TRAIN}, headers={"Authorization": "Bearer wrong"}),
        http.post("/api/v1/apply", json={}),
        http.get("/api/v1/workers/nobody"),
        http.post("/api/v1/search", json={"query": " ", "limit": 0}),
        http.post("/api/v1/search", content=b"{" * (33 << 20), headers={"Content-Type": "application/json"}),
    ]
    assert [(each.status_code, each.json()["outcome"]) for each in responses] == [
        (s, "refused") for s in (401, 403, 404, 400, 413)
    ]


def test_wrong_usage_exits_with_2_and_no_server_with_75(tmp_path):
    nowhere = Server(tmp_path)
    assert nowhere.invoke("worker", "spawn").exit_code == 2
    assert "journeyman init" in nowhere.run("worker", "list", expect=75)["message"]
    assert nowhere.run("serve", "--days-ahead", 3, expect=3)["rule"] == "trial-only"


def test_a_home_takes_one_org_and_only_a_trials_clock_moves(tmp_path):
    real = Server(tmp_path).init()
    assert (
        real.run("init", "--org", "B", "--domain", "b.example", "--admin", "b@b.example", expect=3)["rule"]
        == "home-taken"
    )
    assert real.run("serve", "--days-ahead", 3, expect=3)["rule"] == "trial-only"


def test_the_api_page_lists_the_routes_and_loads_nothing_from_elsewhere(http):
    page = http.get("/api/docs").text
    assert "POST /api/v1/search" in page
    assert "<script" not in page


def test_only_the_holder_of_the_home_gets_the_post_office_password(http):
    assert http.get("/api/v1/status").json()["post_office"] is None


def test_a_bad_line_is_counted_and_named(trial):
    good = '{"id": 1, "thread": "t", "author": "Bo", "time": "2026-01-01", "text": "Fine."}'
    counts = trial.run(
        "import", trial.write("mixed.jsonl", f"{good}\n{{oops\n"), "--space", "mixed", "--place", "Build"
    )
    assert (counts["read"], counts["kept"], counts["failed"]) == (2, 1, 1)
    assert "line 2" in counts["failures"][0]["where"]


def test_an_attachment_is_kept_or_named_with_its_fault(trial):
    mail = letter("bo", "cy", "Two files.")
    mail.add_attachment("Crates cost nine euros.", filename="prices.txt")
    mail.add_attachment(b"%PDF-1.4 broken", maintype="application", subtype="pdf", filename="scan.pdf")
    counts = trial.run("import", trial.write("files.eml", mail.as_string()), "--space", "files", "--place", "Build")
    assert (counts["kept"], counts["attachments"], counts["failed"]) == (1, 1, 0)
    assert counts["failures"][0]["where"].startswith("scan.pdf, attached to")


def test_every_listing_prints_for_people(trial):
    trial.spawn("lark")
    assert "47B" in trial.invoke("mail", "send", "lark", TRAIN, "--wait", 90, "--as", at("bo")).stdout
    for words, expected in [
        (["status"], "Post office"),
        (["worker", "list"], "lark@acme.example"),
        (["worker", "show", "lark"], "Answer questions"),
        (["place", "list"], "Build"),
        (["space", "list"], "sp_notes"),
        (["token", "list"], "no tokens"),
        (["held", "list"], "Nothing is held"),
        (["mail", "inbox"], "lark"),
        (["mail", "outbox"], "bo@acme.example"),
        (["mail", "quarantine"], "Nothing there"),
        (["mail", "read", "--as", at("bo")], "47B"),
        (["conversation", "list", "--as", at("bo")], "A question"),
        (["search", "train", "--as", at("bo")], "Mia Tester, 4 March 2026, in notes"),
        (["ask", TRAIN, "--as", at("bo")], "[1] Mia Tester"),
        (["reindex"], "rebuilt"),
    ]:
        assert expected in trial.invoke(*words).stdout, words
