import json

import pytest

from harness.sample_mails import CASES
from journeyman.mailbox.reading.cleaning import clean
from journeyman.mailbox.reading.parsing import parse, sender_as_written

EXPECTED = json.loads((CASES / "expected.json").read_text("utf-8"))


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
@pytest.mark.parametrize("name", EXPECTED)
def test_awkward_mail_is_read_as_its_writer_meant(name, line_end):
    raw = (CASES / name).read_bytes().replace(b"\r\n", b"\n").replace(b"\n", line_end)
    want, letter = EXPECTED[name], parse(raw)
    text = clean(letter.body, letter.sender).text
    assert (sender_as_written(raw), letter.subject, letter.kind) == (want["from"], want["subject"], want["kind"])
    assert letter.sender.email == want["from"].lower()
    assert [words for words in want["keep"] if words not in text] == []
    assert [words for words in want["drop"] if words in text] == []
