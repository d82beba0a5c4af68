"""Files as people save them: the same result as a clean one, or a message with the file, the line and the cause."""

import io
import json
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

from harness.archives import read_archive
from journeyman.documents.formats import read_document
from journeyman.mailbox.reading.parsing import parse
from journeyman.ops.client.org_files import read_org_file
from journeyman.ops.client.text_files import read_secret, settings_of
from journeyman.ops.server.home import Home
from journeyman.outcomes import Refused

SAVED = {
    "plain": str.encode,
    "notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "wide without a mark": lambda text: text.encode("utf-16-le"),
    "western": lambda text: text.encode("cp1252"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "padded": lambda text: ("\n" + text.replace("\n", " \n") + "  \n\n").encode(),
}
saved = pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
ORG = "people:\n  - email: zoe@acme.example\n    name: Zoë\n"


def written(path, data):
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return path


@saved
def test_a_secret_is_the_same_from_a_file_and_from_standard_input(tmp_path, monkeypatch, save):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data := save("s3crét word\n"))))
    assert read_secret(written(tmp_path / "secret", data)) == read_secret(Path("-")) == "s3crét word"


def test_an_empty_secret_is_refused_and_no_file_is_no_secret(tmp_path):
    assert read_secret(None) is None
    with pytest.raises(Refused, match="secret is empty"):
        read_secret(written(tmp_path / "secret", " \n"))


@saved
def test_an_org_file(tmp_path, save):
    [zoe] = read_org_file(written(tmp_path / "org.yaml", save(ORG.replace(": ", ":\xa0") + '    Mobile: ""\n'))).people
    assert (zoe.email, zoe.name, zoe.mobile) == ("zoe@acme.example", "Zoë", None)


def test_an_org_file_may_name_a_list_once_and_use_it_again(tmp_path):
    text = "teams:\n- &ops {name: Ops, members: &all [bo@acme.example]}\n- {<<: *ops, name: Yard, leads: *all}"
    _, yard = read_org_file(written(tmp_path / "org.yaml", text)).teams
    assert (yard.name, yard.members, yard.leads) == ("Yard", ("bo@acme.example",), ("bo@acme.example",))


@pytest.mark.parametrize(
    ("name", "text", "says"),
    [
        ("org.yaml", ORG + "    Zone: Oslo\n", "line 4, people #1 zone: 'Oslo' is not a time zone"),
        ("org.yaml", ORG + "\n  - name: Bo\n", "line 5, people #2 email: this is missing"),
        ("org.yaml", ORG + "    aliases:\n    - z@acme.example\n    - z\n", "line 6, people #1 aliases #2: 'z' is not"),
        ("org.yaml", ORG + "  - bo@acme.example\n", "line 4, people #2: must be an object"),
        ("org.yaml", ORG + "\tmobile: 1\n", "line 4 .* a tab, where YAML needs spaces"),
        ("org.yaml", ORG + "    mobile: \x1b\n", "line 4 .* a control character"),
        ("org.yaml", "people: &all [*all]", "line 1 .* more than 250,000 values"),
        ("org.json", json.dumps({"people": [{"email": "bo"}]}, indent="\t"), "line 4, people #1 email: 'bo' is not"),
        ("org.json", '{\n\t"teams": [],\n\t"Teams": []\n}', "line 3 .* 'Teams' is repeated"),
        ("org.json", '// ours\n{\n"teams": []}', "line 1 is not valid"),
    ],
)
def test_a_fault_in_an_org_file_has_its_line(tmp_path, name, text, says):
    with pytest.raises(Refused, match=f"{name},? {says}"):
        read_org_file(written(tmp_path / name, text))


@saved
def test_settings(tmp_path, save):
    text = 'Log_Format\xa0=\xa0"JSON"\nstore_password = "é\xa0b"\n[Chat_Model]\nURL = "http://a.example"\nname = "m"\n'
    written(Home(tmp_path).settings, save(text))
    found = settings_of(Home(tmp_path))
    assert (found.log_format, found.chat_model.url) == ("json", "http://a.example")
    assert found.store_password.get_secret_value() == "é\xa0b"


@pytest.mark.parametrize(
    ("text", "variables", "says"),
    [
        ("# port = 1\nmetrics_port = 1\nport = 70000", {}, "line 3, port: Input should be less"),
        ("idle_seconds = inf", {}, "line 1, idle_seconds: Input should be a finite"),
        ('\n[chat_model]\nurl = "http://a.example"', {}, "line 2, chat_model name: this is missing"),
        ('[chat_model]\nurl = "http://a.example"\nname = ""', {}, "line 3, chat_model name: String should have"),
        ("port = 1\nPORT = 2", {}, "PORT is set twice"),
        ('store = "~no such user/a.db"', {}, "starts with ~ and no user"),
        ("port = 1", {"JOURNEYMAN_PORT": "http"}, "JOURNEYMAN_PORT, port: Input should be a valid integer"),
        ("", {"JOURNEYMAN_CHAT_MODEL": "qwen"}, "JOURNEYMAN_CHAT_MODEL, chat_model: must be an object"),
    ],
)
def test_a_fault_in_the_settings_has_its_line_or_its_variable(tmp_path, monkeypatch, text, variables, says):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    written(Home(tmp_path).settings, text)
    with pytest.raises(Refused, match=says):
        settings_of(Home(tmp_path))


@saved
def test_mail_and_json_lines(tmp_path, save):
    mail = "From: Zoë <zoe@acme.example>\nSubject: Café\n"
    note = '{"Author": "Zoë", "time": "2026-03-13 10:30:00+01:00", "text": "Café"}\n'
    [saved_mail] = read_archive(written(tmp_path / "a.eml", save(mail)))
    [boxed] = read_archive(written(tmp_path / "a.mbox", save(f"From zoe Fri Mar 13 09:30:00 2026\n{mail}")))
    [line] = read_archive(written(tmp_path / "a.jsonl", save(note)))
    assert {(each.sender.name, each.subject) for each in (saved_mail, boxed, parse(save(mail)))} == {("Zoë", "Café")}
    assert (line.sender.name, line.body, line.time) == ("Zoë", "Café", datetime(2026, 3, 13, 9, 30, tzinfo=UTC))


@saved
@pytest.mark.parametrize("day", ["2026-03-04", "2026/3/4", "4 March 2026", "Mar 4, 2026", "03/04/2026"])
def test_markdown_keeps_its_title_and_any_date_with_one_meaning(save, day):
    found = read_document("a.md", save(f"---\nTitle: Café\ndate: {day}\n---\nIt opens at 9.\n"))
    assert (found.title, found.time) == ("Café", None if day == "03/04/2026" else datetime(2026, 3, 4, tzinfo=UTC))
