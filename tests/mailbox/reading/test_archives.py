import gzip
import json
import os

import pytest

from harness.archives import read_archive
from harness.sample_mails import mail
from journeyman.documents.limits import MAX_BYTES
from journeyman.mailbox.letter import Party
from journeyman.mailbox.reading.archives import Failure, read_entries
from journeyman.outcomes import Refused

FROM = "From bo@acme.example Wed Mar 11 10:01:00 2026\n"
BODY = "One.\n\nFrom here on, rail.\nNote: by Friday.\n>From the top.\n>>From a quote."
MBOX = f"{FROM}From: bo@x.example\nMessage-ID: <1@x>\n\n{BODY}\n\n{FROM}From: al@x.example\nMessage-ID: <2@x>\n\nTwo.\n"
NOTE = {"id": 7, "thread": "t", "author": "Zoë <Zoe@acme.example>", "time": "2026-03-11T10:01:00", "text": "Café at 9."}
LINE = json.dumps(NOTE, ensure_ascii=False)


def read(folder, data, name="export.dat"):
    (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return list(read_archive(folder / name))


@pytest.mark.parametrize(
    "data",
    [
        MBOX,
        MBOX.replace("\n", "\r\n"),
        MBOX.replace("\n", "\r"),
        "\ufeff\n" + MBOX,
        MBOX.encode("utf-16"),
        gzip.compress(MBOX.encode(), mtime=0),
        MBOX.replace(FROM, "From - Wed Mar 11 10:01:00 +0000 2026\n"),
    ],
    ids=["plain", "crlf", "cr", "bom", "utf-16", "gzip", "thunderbird"],
)
def test_an_mbox_is_split_only_at_its_real_separators(tmp_path, data):
    assert [(letter.ref, letter.body) for letter in read(tmp_path, data)] == [
        ("1@x", "One.\n\nFrom here on, rail.\nNote: by Friday.\nFrom the top.\n>From a quote."),
        ("2@x", "Two."),
    ]


def test_an_oversized_message_holds_up_no_other(tmp_path):
    failure, *rest = read(tmp_path, f"{FROM}From: bo@acme.example\n\n{'x' * (MAX_BYTES + 9)}\n\n{MBOX}")
    assert failure == Failure("export.dat line 1", f"The message has more than {MAX_BYTES:,} bytes.")
    assert [letter.ref for letter in rest] == ["1@x", "2@x"]


@pytest.mark.parametrize("copies", [20, 2000])
def test_a_cut_off_gzip_gives_what_it_has_and_says_so(tmp_path, copies):
    *letters, failure = read(tmp_path, gzip.compress((MBOX * copies).encode())[:-12])
    assert letters[0].ref == "1@x"
    assert failure.reason.startswith("The rest of it can't be read")


def test_a_maildir_is_read_with_its_subfolders_and_without_its_housekeeping(tmp_path):
    for name in ("cur/1:2,S", "new/2", ".Sent/cur/3", "tmp/4", "dovecot-uidlist", ".Sent/maildirfolder", ".DS_Store"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(mail(body=name))
    assert [letter.body for letter in read_archive(tmp_path)] == [".Sent/cur/3", "cur/1:2,S", "new/2"]


@pytest.mark.parametrize("box", ["new", "cur"])
def test_a_subfolder_named_as_in_a_maildir_hides_nothing(tmp_path, box):
    names = ["courier-rates.md", f"{box}/welcome.md", "subscriptions/gazette.md", "tmp/office.md"]
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("Title: A text.")
    assert [letter.ref for letter in read_archive(tmp_path)] == names
    (tmp_path / box / "1").write_bytes(mail())
    assert len(list(read_archive(tmp_path))) == len(names) + 1


@pytest.mark.parametrize(
    ("name", "header", "rule"),
    [
        ("cur/2:2,DS", "", "draft"),
        ("cur/2:2,ST", "", "trash"),
        ("cur/2:2,FRS", "", None),
        (".Drafts/cur/2", "", "draft"),
        (".Entw&APw-rfe/cur/2", "", "draft"),
        (".INBOX.Junk/new/2", "", "spam"),
        ("[Gmail].Trash/cur/2", "", "trash"),
        (".Trash.Old/cur/2", "", "trash"),
        (".Contracts.Drafts/cur/2", "", None),
        ("tmp/2", "", "maildir-housekeeping"),
        (".git/config", "", "hidden-file"),
        ("2.eml", "X-Unsent: 1", "draft"),
        ("2.mbox", "X-Gmail-Labels: Opened,Spam", "spam"),
        ("2.mbox", "X-Gmail-Labels: =?UTF-8?Q?Entw=C3=BCrfe?=", "draft"),
        ("2.mbox", 'X-Gmail-Labels: Inbox,Contracts/Drafts,"Bags,Trash,Bins"', None),
        ("2.mbox", "X-Mozilla-Status: 0009", "trash"),
        ("Deleted Items.mbox", "", "trash"),
    ],
)
def test_drafts_spam_and_trash_are_told_by_folder_flag_or_label(tmp_path, name, header, rule):
    for each in ("new/1", name):
        (tmp_path / each).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / "new/1").write_bytes(mail())
    (tmp_path / name).write_text(f"{FROM * name.endswith('mbox')}From: bo@x.example\n{header}\n\nHello.")
    assert {each.file: each.left_out for each in read_entries(tmp_path)} == {
        tmp_path / "new/1": None,
        tmp_path / name: rule,
    }


def test_every_file_in_a_folder_is_read_or_reported(tmp_path):
    (tmp_path / "a.eml").write_bytes(mail())
    (tmp_path / "b.pdf").write_bytes(b"%PDF-1.7\n")
    (tmp_path / "c.eml").touch()
    (tmp_path / "d").symlink_to(tmp_path)
    (tmp_path / "e").symlink_to(tmp_path / "gone")
    os.mkfifo(tmp_path / "f")
    letter, *failures = read_archive(tmp_path)
    assert letter.body == "Hello."
    assert [failure.where for failure in failures] == ["b.pdf", "c.eml", "d", "e", "f"]


@pytest.mark.parametrize(
    "data",
    [
        LINE,
        f"\ufeff\r\n{LINE}\r\n\r\n",
        LINE.encode("utf-16"),
        LINE.encode("utf-16-le"),
        LINE.encode("cp1252"),
        gzip.compress(LINE.encode(), mtime=0),
        json.dumps({key.title(): value for key, value in NOTE.items()}),
    ],
    ids=["plain", "bom-crlf", "utf-16", "utf-16-no-bom", "cp1252", "gzip", "key-case"],
)
def test_json_lines_read_the_same_however_they_were_saved(tmp_path, data):
    [note] = read(tmp_path, data)
    assert (note.ref, note.thread, note.body, note.is_mail) == ("7", "t", "Café at 9.", False)
    assert (note.sender, note.time.isoformat()) == (Party("zoe@acme.example", "Zoë"), "2026-03-11T10:01:00+00:00")


def test_a_note_needs_only_its_text(tmp_path):
    first, second = read(tmp_path, '{"text": "a\\u0000\\ud800", "author": "Lind, Bo"}\n{"text": "b"}')
    assert (first.body, first.sender, first.time) == ("a", Party("", "Lind, Bo"), None)
    assert first.ref != second.ref


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ('{"text": ', "isn't valid JSON"),
        ("[1]", "isn't a JSON object"),
        ("[" * 5000, "nested too deeply"),
        ('{"id": 1}', 'no "text"'),
        ('{"text": ["a"]}', '"text" is neither'),
        ('{"text": "a", "time": "01/02/2026"}', '"01/02/2026" isn\'t ISO 8601'),
        ('{"text": "a", "time": 1701011200000}', "isn't ISO 8601"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_line_is_named_and_holds_up_no_other(tmp_path, line, reason):
    failure, note = read(tmp_path, f"\n{line}\n{LINE}\n", "notes.jsonl")
    assert (failure.where, note.ref) == ("notes.jsonl line 2", "7")
    assert reason in failure.reason


@pytest.mark.parametrize(
    "data", [b"", b" \n", b"%PDF-1.7", b"From here on, rail.\n", b'[{"text": "a"}]', b"\x1f\x8bxx"]
)
def test_a_file_with_nothing_to_read_is_refused_with_a_remedy(tmp_path, data):
    with pytest.raises(Refused, match="Give an mbox"):
        read(tmp_path, data)


@pytest.mark.parametrize(("name", "rule"), [("gone", "archive-missing"), ("", "archive-empty")])
def test_a_missing_or_empty_path_is_refused_before_reading_starts(tmp_path, name, rule):
    with pytest.raises(Refused) as refusal:
        read_archive(tmp_path / name)
    assert refusal.value.rule == rule


def test_progress_rises_to_the_total_while_letters_stream(tmp_path):
    (tmp_path / "a").write_text((LINE + "\n") * 3000, "utf-8")
    size, seen = (tmp_path / "a").stat().st_size, []
    letters = read_archive(tmp_path / "a", lambda done, total: seen.append((done, total)))
    next(letters), next(letters)
    assert 0 < seen[-1][0] < size
    list(letters)
    assert seen == sorted(seen)
    assert (seen[0], seen[-1]) == ((0, size), (size, size))
