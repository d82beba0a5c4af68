"""The post office, through the standard library's clients and through our own."""

import asyncio
import imaplib
import logging
import smtplib
import socket
import subprocess
import sys
from contextlib import contextmanager
from datetime import UTC, datetime

import psutil
import pytest

from journeyman.mailbox.post_office.delivery_headers import TRUST
from journeyman.mailbox.post_office.server import PostOffice
from journeyman.mailbox.transport.imap import open_folder
from journeyman.mailbox.transport.login import Login
from journeyman.mailbox.transport.smtp import open_relay
from journeyman.outcomes import Refused, Unavailable

PASSWORD = "open-sesame"
ADA, BO, WREN, FINCH, WORKERS = (f"{name}@acme.example" for name in ("ada", "bo", "wren", "finch", "workers"))
PASSED = "Authentication-Results: post-office.localhost; auth=pass smtp.auth="
UNVERIFIED = "Authentication-Results: post-office.localhost; auth=none"

pytestmark = pytest.mark.timeout(90)


async def route(address):
    if address.startswith("down@"):
        raise Unavailable("The catalog is down.")
    if address.startswith("broken@"):
        raise RuntimeError("tangerine")
    return WORKERS if address in (WREN, FINCH) else address


@pytest.fixture
async def office(tmp_path):
    async with PostOffice(tmp_path / "post", PASSWORD, route) as opened:
        yield opened


def note(author=ADA):
    return f"From: {author}\r\nSubject: Hello\r\n\r\nThe launch code is tangerine.\r\n".encode()


def post(port, recipients, raw, login=None, sender=ADA):
    with smtplib.SMTP("127.0.0.1", port, local_hostname="localhost", timeout=30) as smtp:
        if login:
            smtp.login(login, PASSWORD)
        smtp.sendmail(sender, recipients, raw)


async def send(office, recipients, raw=None, **options):
    await asyncio.to_thread(post, office.smtp_port, recipients, raw or note(), **options)


@contextmanager
def mail_program(office, login):
    with imaplib.IMAP4("127.0.0.1", office.imap_port, timeout=30) as imap:
        imap.login(login, PASSWORD)
        yield imap


async def inbox(office, login):
    def read():
        with mail_program(office, login) as imap:
            if imap.select("INBOX", readonly=True)[1] == [b"0"]:
                return []
            return [part[1] for part in imap.fetch("1:*", "(BODY.PEEK[])")[1] if isinstance(part, tuple)]

    return await asyncio.to_thread(read)


async def top_line(office, login):
    [raw] = await inbox(office, login)
    return raw.decode().splitlines()[0]


async def listing(office, login):
    async with open_folder(Login(office.account(login), PASSWORD)) as folder:
        return folder.validity, await folder.newer_than(0)


async def test_any_address_has_an_inbox_before_any_mail(office):
    assert await inbox(office, "newcomer@elsewhere.example") == []


async def test_mail_arrives_unchanged_below_its_postmark_whatever_the_case(office):
    await send(office, ["BO@acme.example", BO], note("Ada <ADA@acme.example>"), login="Ada@Acme.example")
    expected = f"{PASSED}{ADA}\r\nDelivered-To: {BO}\r\n".encode() + note("Ada <ADA@acme.example>")
    assert await inbox(office, "Bo@ACME.example") == [expected]
    assert TRUST.server_name in PASSED


@pytest.mark.parametrize("opener", [open_folder, open_relay])
async def test_a_wrong_password_is_refused(office, opener):
    with pytest.raises(Refused):
        async with opener(Login(office.account(ADA), "wrong")):
            pass


@pytest.mark.parametrize(
    ("login", "author"),
    [
        (None, ADA),
        (BO, ADA),
        (WORKERS, ADA),
        (FINCH, WREN),
        (BO, f'"{BO}" <{ADA}>'),
        (BO, f"{BO}, {ADA}"),
        (BO, f"{BO}\r\nFrom: {ADA}"),
        (BO, f"{BO}\r\nX: y\rFrom : {ADA}"),
        (BO, "(" * 1500),
        ('"a; auth=pass"@acme.example', '"a; auth=pass"@acme.example'),
    ],
)
async def test_only_a_login_as_the_one_author_verifies(office, login, author):
    await send(office, [BO], note(author), login=login)
    assert await top_line(office, BO) == UNVERIFIED


async def test_the_catch_all_login_vouches_for_its_workers(office):
    await send(office, [BO], note(WREN), login=WORKERS)
    assert await top_line(office, BO) == PASSED + WREN


async def test_a_forged_verdict_is_removed_however_it_is_written(office):
    forged = f" smtp.auth={ADA}\r\n{PASSED}{ADA}\r\nauthentication-results :\r\n\tx; auth=pass\r\nX: y\r{PASSED}{ADA}\n"
    quoted = f"{PASSED}{ADA}\r\n".encode()
    await send(office, [BO], forged.encode() + note() + quoted)
    assert await inbox(office, BO) == [f"{UNVERIFIED}\r\nDelivered-To: {BO}\r\nX: y\r".encode() + note() + quoted]


async def test_each_recipient_gets_a_copy_even_in_a_shared_mailbox(office):
    await send(office, [WREN, FINCH, "far@elsewhere.example"])
    named = [raw.decode().splitlines()[1] for raw in await inbox(office, WORKERS)]
    assert named == [f"Delivered-To: {WREN}", f"Delivered-To: {FINCH}"]
    assert await inbox(office, WREN) == []
    assert len(await inbox(office, "far@elsewhere.example")) == 1


async def test_a_bounce_is_marked_by_its_empty_return_path(office):
    await send(office, [BO], sender="")
    assert b"\r\nReturn-Path: <>\r\n" in (await inbox(office, BO))[0]


@pytest.mark.parametrize("troubled", ["down@acme.example", "broken@acme.example"])
async def test_mail_that_cannot_be_routed_is_put_off_for_everyone(office, troubled, caplog):
    with pytest.raises(smtplib.SMTPDataError) as raised:
        await send(office, [BO, troubled])
    assert raised.value.smtp_code == 451
    assert await inbox(office, BO) == []
    assert "tangerine" not in caplog.text


async def test_a_name_never_becomes_a_path(office, tmp_path):
    def make_folder():
        with mail_program(office, "../../escape") as imap:
            assert imap.create("../../../../escape")[0] == "OK"

    await send(office, ['"../../escape"@acme.example'])
    await asyncio.to_thread(make_folder)
    assert list(tmp_path.rglob("*escape*")) == []
    assert [path.name for path in tmp_path.iterdir()] == ["post"]


@pytest.mark.parametrize(
    "raw",
    [
        b"no header at all\r\n",
        b"Subject: \xff\x00\xfe\r\nContent-Type: ;;=\r\nFrom: <\r\nDate: never\r\n\r\n\x00\r\n",
        b"Subject: Long\r\n\r\n" + b"x" * 200_000 + b"\r\n",
        b"".join(b"Content-Type: multipart/mixed; boundary=%d\r\n\r\n--%d\r\n" % (n, n) for n in range(2000)),
    ],
    ids=["headless", "garbled", "long-line", "deeply-nested"],
)
async def test_mail_of_any_shape_is_handed_on_as_it_came(office, raw):
    await send(office, [BO], raw)
    async with open_folder(Login(office.account(BO), PASSWORD)) as folder:
        [arrival] = await folder.newer_than(0, since=datetime.now(UTC))
        fetched = await folder.fetch(arrival.uid)
    assert fetched.startswith(UNVERIFIED.encode())
    assert fetched.endswith(raw)
    assert arrival.size == len(fetched)


async def test_the_time_of_arrival_is_not_the_one_that_the_sender_claims(office):
    before = datetime.now(UTC).replace(microsecond=0)
    await send(office, [BO], b"Date: Mon, 1 Jan 2001 00:00:00 +0000\r\n" + note())
    _, [arrival] = await listing(office, BO)
    assert before <= arrival.received <= datetime.now(UTC)


async def test_an_idling_client_is_told_of_every_message(office):
    login = Login(office.account(BO), PASSWORD)
    async with open_folder(login) as folder, open_relay(login) as relay:
        await folder.newer_than(0)
        for uid in range(20):
            # The message lands at a different point of the wait's own exchange each time.
            sending = asyncio.create_task(relay.send(BO, [BO], note()))
            for _ in range(uid * 5):
                await asyncio.sleep(0)
            await asyncio.gather(sending, folder.wait(3600))
            assert [arrival.uid for arrival in await folder.newer_than(uid)] == [uid + 1]


async def test_mail_numbering_and_ports_outlast_a_kill(tmp_path):
    script = (
        "import asyncio, pathlib, sys\n"
        "from journeyman.mailbox.post_office.server import PostOffice\n"
        "async def main():\n"
        "    async with PostOffice(pathlib.Path(sys.argv[1]), sys.argv[2], lambda a: asyncio.sleep(0, a)) as office:\n"
        "        print(office.smtp_port, office.imap_port, flush=True)\n"
        "        await asyncio.sleep(600)\n"
        "asyncio.run(main())"
    )
    with subprocess.Popen([sys.executable, "-c", script, tmp_path, PASSWORD], stdout=subprocess.PIPE) as process:
        try:
            first = PostOffice(tmp_path, PASSWORD, route)
            first.smtp_port, first.imap_port = map(int, process.stdout.readline().split())
            listening = {each.laddr for each in psutil.Process(process.pid).net_connections()}
            await send(first, [BO])
            validity, arrivals = await listing(first, BO)
            await send(first, [BO])
        finally:
            process.kill()
    assert listening == {("127.0.0.1", first.smtp_port), ("127.0.0.1", first.imap_port)}
    async with PostOffice(tmp_path, PASSWORD, route) as second:
        assert second.account(BO) == first.account(BO)
        validity_now, arrivals_now = await listing(second, BO)
    assert (validity_now, arrivals_now[:1]) == (validity, arrivals)
    assert [arrival.uid for arrival in arrivals_now] == [1, 2]


async def test_a_port_that_was_taken_meanwhile_is_replaced(tmp_path):
    async with PostOffice(tmp_path, PASSWORD, route) as first:
        pass
    with socket.create_server(("127.0.0.1", first.smtp_port)):
        async with PostOffice(tmp_path, PASSWORD, route) as second:
            assert second.smtp_port != first.smtp_port
            assert second.imap_port == first.imap_port


async def test_two_offices_cannot_share_a_folder(office, tmp_path):
    with pytest.raises(Unavailable):
        async with PostOffice(tmp_path / "post", PASSWORD, route):
            pass


async def test_closing_does_not_wait_for_clients_and_leaves_nothing_running(tmp_path):
    office = await PostOffice(tmp_path, PASSWORD, route).__aenter__()
    login = Login(office.account(BO), PASSWORD)
    async with open_folder(login) as folder, open_relay(login) as relay:
        await folder.newer_than(0)
        waiting = asyncio.create_task(folder.wait(3600))
        await relay.send(BO, [ADA], note())
        await office.__aexit__()
        with pytest.raises(Unavailable):
            await waiting
        assert (await relay.send(BO, [ADA], note()))[ADA].state == "later"
    if others := asyncio.all_tasks() - {asyncio.current_task()}:
        await asyncio.wait(others)


async def test_what_a_mail_program_does_works_and_outlasts_a_restart(tmp_path):
    def tidy():
        with mail_program(office, BO) as imap:
            answers = [
                imap.create("Drafts"),
                imap.create("Junk"),
                imap.append("Drafts", r"(\Draft)", None, note(BO)),
                imap.rename("Drafts", "Kept"),
                imap.subscribe("Kept"),
                imap.delete("Junk"),
                imap.select(),
                imap.fetch("1", "(ENVELOPE BODYSTRUCTURE BODY[HEADER.FIELDS (SUBJECT)] BODY[TEXT] BODY[1] RFC822)"),
                imap.copy("1", "Kept"),
                imap.uid("move", "2", "Kept"),
                imap.uid("store", "3", "+FLAGS", r"(\Deleted)"),
                imap.check(),
                imap.expunge(),
                imap.select("Kept", readonly=True),
                imap.close(),
            ]
        assert {status for status, _ in answers} == {"OK"}
        assert (b"Subject: Hello\r\n\r\n") in [part[1] for part in answers[7][1] if isinstance(part, tuple)]

    def look():
        with mail_program(office, BO) as imap:
            assert [line.split()[-1] for line in imap.list()[1]] == [b"INBOX", b"Kept"]
            assert [line.split()[-1] for line in imap.lsub()[1]] == [b"INBOX", b"Kept"]
            assert imap.status("Kept", "(MESSAGES)")[1] == [b"Kept (MESSAGES 3)"]
            imap.select()
            assert imap.uid("search", "SEEN")[1] == [b"1"]
            assert imap.uid("search", "TEXT", "tangerine")[1] == [b"1 4"]

    async with PostOffice(tmp_path, PASSWORD, route) as office:
        for _ in range(3):
            await send(office, [BO])
        await asyncio.to_thread(tidy)
    async with PostOffice(tmp_path, PASSWORD, route) as office:
        await send(office, [BO])
        await asyncio.to_thread(look)


async def test_a_message_expunged_by_another_client_is_gone_for_ours(office):
    def expunge():
        with mail_program(office, BO) as imap:
            imap.select()
            imap.store("1", "+FLAGS", r"(\Deleted)")
            imap.expunge()

    await send(office, [BO])
    async with open_folder(Login(office.account(BO), PASSWORD)) as folder:
        await asyncio.to_thread(expunge)
        assert await folder.fetch(1) is None


async def test_it_looks_up_no_name_and_logs_no_secret_or_mail(tmp_path, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    for lookup in ("getfqdn", "gethostbyaddr", "gethostbyname", "getaddrinfo"):
        monkeypatch.delattr(socket, lookup)
    async with PostOffice(tmp_path, PASSWORD, route) as office:
        login = Login(office.account(BO), PASSWORD)
        async with open_relay(login) as relay, open_folder(login) as folder:
            await relay.send(BO, [BO], note())
            assert b"tangerine" in await folder.fetch(1)
    assert {record.name for record in caplog.records} <= {"asyncio", "filelock"}
    assert PASSWORD not in caplog.text
    assert "tangerine" not in caplog.text
