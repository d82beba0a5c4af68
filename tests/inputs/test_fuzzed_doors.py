"""The post office takes commands in any order, without failing, hanging or losing anyone else's mail."""

import asyncio
import base64

from hypothesis import Phase, given
from hypothesis import strategies as st

from journeyman.mailbox.post_office.server import PostOffice
from tests.inputs import examples
from tests.mailbox.test_post_office import ADA, BO, PASSWORD, inbox, note, route, send

LOGIN = base64.b64encode(f"\0{BO}\0{PASSWORD}".encode()).decode()
ODD = ["", "\0", "\xff", '"', "(", "9" * 30, "x" * 2000]


def one_of(words):
    return st.sampled_from([*words.split("|"), *ODD])


def lines(forms):
    """Each form takes its `%` from its own words."""
    return st.lists(
        st.one_of(*(one_of(words).map(lambda word, form=form: form.replace("%", word)) for form, words in forms)),
        min_size=1,
        max_size=8,
    )


SMTP = lines(
    [
        ("%", f"RSET|NOOP|EHLO a|STARTTLS|VRFY a|AUTH PLAIN {LOGIN}|AUTH LOGIN|AUTH PLAIN =|AUTH PLAIN /w==|*"),
        ("MAIL FROM:%", f"<>|<{BO}>|<{BO}> SIZE=x|<{BO}> SMTPUTF8|<a|<a@>|<(>|<a:;>"),
        ("RCPT TO:%", f'<{BO}>|<../..@a>|<"a b"@a>|<{"a" * 300}@a>|<@a,@b:c@d>|<a@[>|<a.@>'),
        (
            f"MAIL FROM:<{BO}>\r\nRCPT TO:<{BO}>\r\nDATA\r\n%\r\n.",
            f"From: {BO}|From: a@[|From: :;| From: a|\r|From: (((",
        ),
    ]
)
IMAP = lines(
    [
        ("a %", 'SELECT INBOX|EXAMINE INBOX|CLOSE|EXPUNGE|CHECK|IDLE\r\nDONE|UID EXPUNGE 1:*|LIST "" *|LSUB "" %'),
        *(
            (f"a {verb} %", "INBOX|a|a/b|../a|.|&AOk-|&-|&A-|R&D")
            for verb in ("CREATE", "DELETE", "SELECT", "SUBSCRIBE")
        ),
        ("a RENAME %", "INBOX a|a INBOX|a a/b|a b|b ../c"),
        ("a STATUS % (MESSAGES UNSEEN UIDNEXT)", "INBOX|a"),
        ("a FETCH 1:* %", "FULL|BODY[]<9999.1>|BODY[9.TEXT]|BODY[HEADER.FIELDS (A)]|BINARY[1]|BODYSTRUCTURE|RFC822"),
        ("a SEARCH %", "ALL|TEXT a|NOT OR SEEN FROM a|SENTSINCE 1-Jan-2026|SINCE 31-Feb-2026|CHARSET x TEXT a|0|*:*"),
        ("a STORE 1:* +FLAGS (%)", "\\Deleted|\\Seen|\\Recent|a|\\Odd"),
        *((f"a {verb} 1:2 %", "INBOX|a|none") for verb in ("COPY", "MOVE")),
        ("a APPEND INBOX % {5+}\r\nA: \xff\n", '(\\Seen)|"01-Jan-0001 00:00:00 +2300"|"31-Dec-9999 23:59:59 -2300"'),
    ]
)


def drawn(strategy):
    found = []

    @examples(15, phases=[Phase.generate])
    @given(strategy)
    def draw(each):
        found.append(each)

    draw()
    return found


async def say(port, said):
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    writer.write("".join(f"{line}\r\n" for line in said).encode("latin-1"))
    try:
        return await asyncio.wait_for(reader.read(), 30)
    except ConnectionResetError:  # it hangs up on a client that talks too much nonsense
        return b""
    finally:
        writer.close()


async def test_what_once_stopped_it_is_answered(tmp_path):
    async with PostOffice(tmp_path, PASSWORD, route) as office:
        assert b"\n553 " in await say(office.smtp_port, ["EHLO a", 'MAIL FROM:"', "QUIT"])
        await send(office, [BO], note("a@["))
        said = [f"a LOGIN {BO} {PASSWORD}", "a CREATE R&D", 'a LIST "" R&*', "a SELECT INBOX", "b FETCH 1 FULL"]
        answer = await say(office.imap_port, [*said, "a LOGOUT"])
    assert b"R&-D" in answer and b"\nb OK" in answer


async def test_nonsense_harms_nobody(tmp_path, caplog):
    async with PostOffice(tmp_path / "post", PASSWORD, route) as office:
        await send(office, [ADA, BO])
        faults = {}
        for port, opening, talks, closing in (
            (office.smtp_port, ["EHLO a"], drawn(SMTP), ["*", "QUIT"]),
            (office.imap_port, [f"a LOGIN {BO} {PASSWORD}", "a SELECT INBOX"], drawn(IMAP), ["a LOGOUT"]),
        ):
            for talk in talks:
                caplog.clear()
                answer = await say(port, [*opening, *talk, *closing])
                if errors := [each.getMessage() for each in caplog.records if each.levelname == "ERROR"]:
                    faults.setdefault((errors[0], answer[-90:-40]), [line[:80] for line in talk])
        assert not faults, "\n".join(map(str, faults.items()))
        [kept] = await inbox(office, ADA)
        assert kept.endswith(note())
    assert [each.name for each in tmp_path.iterdir()] == ["post"]
