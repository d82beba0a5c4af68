"""The IMAP client against a real Dovecot."""

import ast
import asyncio
import logging
from base64 import b64encode
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

import pytest
import trustme

import journeyman
from journeyman.mailbox.transport.imap import open_folder
from journeyman.mailbox.transport.login import Login
from journeyman.outcomes import Refused, Unavailable

WREN = "wren@acme.example"
NOTE = b"Subject: Hello\r\n\r\nThe launch code is tangerine.\r\n"
FOR_EVER = 3600  # A wait this long ends by a push, or fails by the suite's own limit.

pytestmark = pytest.mark.timeout(90)


def login(dovecot, security="none", **fields):
    return Login(dovecot.account(WREN, security, **fields), dovecot.password)


async def refusal_of(login):
    with pytest.raises(Refused) as raised:
        async with open_folder(login):
            pass
    return raised.value


async def idling(folder):
    await folder.newer_than(0)
    waiting = asyncio.create_task(folder.wait(FOR_EVER))
    while not folder._connection.has_pending_idle_command():
        assert not waiting.done()
        await asyncio.sleep(0.01)
    return waiting


def expunge(dovecot, uids):
    with dovecot.imap(WREN) as imap:
        imap.select()
        imap.uid("store", uids, "+FLAGS.SILENT", r"(\Deleted)")
        imap.expunge()


def test_the_gpl_library_is_imported_by_one_file():
    root = Path(journeyman.__file__).parent
    importers = {
        path.relative_to(root).as_posix()
        for path in root.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Import | ast.ImportFrom) and "aioimaplib" in ast.unparse(node)
    }
    assert importers == {"mailbox/transport/imap_connection.py"}


@pytest.mark.parametrize("security", ["none", "starttls", "tls"])
async def test_mail_is_listed_and_fetched_whole(dovecot, security):
    dovecot.deliver(WREN, NOTE)
    async with open_folder(login(dovecot, security)) as folder:
        [arrival] = await folder.newer_than(0)
        raw = await folder.fetch(arrival.uid)
        encrypted = folder._connection.transport.get_extra_info("ssl_object") is not None
    assert type(raw) is bytes
    assert [raw] == dovecot.read_raw(WREN)
    assert arrival.size == len(raw)
    assert encrypted == (security != "none")


async def test_a_server_without_starttls_never_sees_the_password(dovecot):
    dovecot.restart("ssl = no")
    assert (await refusal_of(login(dovecot, "starttls"))).rule == "starttls-required"
    assert "Login:" not in (dovecot.folder / "log").read_text()


@pytest.mark.parametrize("security", ["starttls", "tls"])
async def test_a_certificate_from_an_unknown_authority_is_refused(dovecot, security):
    for ca in (None, trustme.CA().cert_pem.bytes().decode()):
        assert (await refusal_of(login(dovecot, security, ca=ca))).rule == "trusted-certificate"


@pytest.mark.parametrize("security", ["starttls", "tls"])
async def test_a_certificate_for_another_host_is_refused(dovecot, security):
    authority = trustme.CA()
    dovecot.write("server.pem", authority.issue_cert("other.test").private_key_and_cert_chain_pem.bytes().decode())
    dovecot.restart()
    refusal = await refusal_of(login(dovecot, security, ca=authority.cert_pem.bytes().decode()))
    assert refusal.rule == "trusted-certificate"


async def test_tls_on_the_plain_port_is_refused_with_the_remedy(dovecot):
    server = dovecot.account(WREN).imap.model_copy(update={"security": "tls"})
    assert "starttls" in (await refusal_of(login(dovecot, imap=server))).instead


async def test_a_wrong_password_is_refused_and_not_repeated(dovecot):
    refusal = await refusal_of(Login(dovecot.account(WREN), "not-the-password"))
    assert refusal.rule == "mail-login"
    assert "not-the-password" not in repr(refusal)


async def test_a_missing_folder_is_refused(dovecot):
    assert (await refusal_of(login(dovecot, folder="Nowhere"))).rule == "mail-folder"


async def test_a_server_that_takes_no_tokens_is_refused(dovecot, issuer):
    account = dovecot.account(WREN, **issuer.fields("microsoft"))
    assert (await refusal_of(Login(account, issuer.client_secret))).rule == "login-method"


async def test_a_server_that_is_down_is_unavailable(dovecot):
    dovecot.stop()
    with pytest.raises(Unavailable):
        async with open_folder(login(dovecot)):
            pass


async def test_a_lost_connection_ends_the_wait_and_every_later_call(dovecot):
    async with open_folder(login(dovecot, "tls")) as folder:
        waiting = await idling(folder)
        dovecot.stop()
        for call in (waiting, folder.wait(FOR_EVER), folder.newer_than(0), folder.fetch(1)):
            with pytest.raises(Unavailable):
                await call


async def test_the_newest_message_is_not_listed_again(dovecot):
    dovecot.deliver(WREN, NOTE)
    async with open_folder(login(dovecot)) as folder:
        assert await folder.newer_than(1) == []
        assert await folder.newer_than(50) == []
        assert await folder.fetch(50) is None


async def test_a_message_expunged_after_it_was_listed_is_none(dovecot):
    dovecot.fill(WREN, 3)
    async with open_folder(login(dovecot)) as folder:
        assert len(await folder.newer_than(0)) == 3
        expunge(dovecot, "1")
        assert await folder.fetch(1) is None
        expunge(dovecot, "2")
        assert await folder.fetch(2) is None
        assert await folder.fetch(3) is not None


async def test_mail_is_listed_straight_after_its_delivery(dovecot):
    async with open_folder(login(dovecot)) as folder:
        for uid in range(3):
            dovecot.deliver(WREN, NOTE)
            assert [arrival.uid for arrival in await folder.newer_than(uid)] == [uid + 1]


async def test_new_mail_ends_the_wait(dovecot):
    async with open_folder(login(dovecot, "starttls")) as folder:
        waiting = await idling(folder)
        dovecot.deliver(WREN, NOTE)
        await waiting
        assert len(await folder.newer_than(0)) == 1


async def test_mail_announced_during_a_fetch_does_not_wait_for_the_poll(dovecot):
    dovecot.deliver(WREN, NOTE)
    async with open_folder(login(dovecot)) as folder:
        await folder.newer_than(0)
        dovecot.deliver(WREN, NOTE)
        await folder.fetch(1)
        await folder.wait(FOR_EVER)
        assert len(await folder.newer_than(1)) == 1


async def test_a_quiet_wait_ends_with_its_time_and_can_be_repeated(dovecot):
    async with open_folder(login(dovecot)) as folder:
        for seconds in (0, 0.05, 0):
            await folder.wait(seconds)
        assert await folder.newer_than(0) == []


async def test_a_server_without_idle_is_polled(dovecot):
    dovecot.restart("imap_capability = IMAP4rev1")
    async with open_folder(login(dovecot)) as folder:
        await folder.newer_than(0)
        await folder.wait(0.05)
        dovecot.deliver(WREN, NOTE)
        await folder.wait(FOR_EVER)
        assert len(await folder.newer_than(0)) == 1


async def test_a_call_cancelled_at_any_point_leaves_the_folder_usable(dovecot):
    dovecot.deliver(WREN, NOTE + b"filler\r\n" * 50_000)
    [whole] = dovecot.read_raw(WREN)
    async with open_folder(login(dovecot)) as folder:
        for turns in (1, 2, 3, 5, 8, 13, 50, 200):
            for call in (folder.wait(FOR_EVER), folder.fetch(1), folder.newer_than(0)):
                task = asyncio.create_task(call)
                for _ in range(turns):
                    await asyncio.sleep(0)
                task.cancel()
                await asyncio.wait([task])
                assert await folder.fetch(1) == whole
        (await idling(folder)).cancel()
        assert len(await folder.newer_than(0)) == 1
    await asyncio.sleep(0)
    assert asyncio.all_tasks() == {asyncio.current_task()}


async def test_thousands_of_messages_are_listed_and_may_vanish_at_once(dovecot):
    dovecot.fill(WREN, 3000)
    async with open_folder(login(dovecot)) as folder:
        assert [arrival.uid for arrival in await folder.newer_than(0)] == list(range(1, 3001))
        expunge(dovecot, "1:2999")
        assert [arrival.uid for arrival in await folder.newer_than(0)] == [3000]


async def test_reading_marks_nothing_as_seen(dovecot):
    dovecot.deliver(WREN, NOTE)
    async with open_folder(login(dovecot)) as folder:
        await folder.fetch(1)
    with dovecot.imap(WREN) as imap:
        imap.select()
        assert imap.search(None, "UNSEEN")[1] == [b"1"]


@pytest.mark.parametrize(
    ("name", "on_the_wire"),
    [("Old Mail", '"Old Mail"'), ('R&D "x"', r'"R&-D \"x\""'), ("Entwürfe 台北", '"Entw&APw-rfe &U,BTFw-"')],
)
async def test_any_folder_name_opens_that_folder(dovecot, name, on_the_wire):
    with dovecot.imap(WREN) as imap:
        imap.create(on_the_wire)
        imap.append(on_the_wire, None, None, NOTE)
    async with open_folder(login(dovecot, folder=name)) as folder:
        assert await folder.fetch(1) == NOTE


async def test_a_login_and_password_may_hold_spaces_and_quotes(dovecot):
    dovecot.add_user("wren (ai)", password := 'a "b" \\c {3}')
    async with open_folder(Login(dovecot.account("wren (ai)"), password)) as folder:
        assert await folder.newer_than(0) == []


async def test_a_password_need_not_be_ascii(dovecot):
    dovecot.add_user(WREN, "pässwörd")
    async with open_folder(Login(dovecot.account(WREN), "pässwörd")) as folder:
        assert await folder.newer_than(0) == []


async def test_a_body_that_looks_like_protocol_is_only_a_body(dovecot):
    raw = NOTE + b"* BYE\r\n* 9 EXISTS\r\nA1 OK done\r\n((( {12}\r\n+ go\r\n\xff\xfe\r\n" * 500
    dovecot.deliver(WREN, raw)
    async with open_folder(login(dovecot)) as folder:
        assert (await folder.fetch(1)).endswith(raw)


async def test_since_passes_over_old_mail_and_keeps_the_doubtful(dovecot):
    moment = datetime(2024, 3, 5, 0, 30, tzinfo=UTC)
    with dovecot.imap(WREN) as imap:
        imap.append("INBOX", None, moment - timedelta(days=30), NOTE)
        imap.append("INBOX", None, moment.astimezone(timezone(timedelta(hours=-11))), NOTE)
    async with open_folder(login(dovecot)) as folder:
        [arrival] = await folder.newer_than(0, since=moment.astimezone(timezone(timedelta(hours=14))))
    assert (arrival.uid, arrival.received) == (2, moment)


async def test_validity_outlasts_a_restart_and_tells_of_a_renumbering(dovecot):
    async def look():
        async with open_folder(login(dovecot)) as folder:
            return folder.validity, [arrival.uid for arrival in await folder.newer_than(0)]

    dovecot.fill(WREN, 2)
    expunge(dovecot, "1")
    validity, uids = await look()
    dovecot.restart()
    assert await look() == (validity, [2]) == (validity, uids)
    dovecot.change_uidvalidity(WREN)
    assert await look() == (validity + 1, [1])


@pytest.mark.parametrize("auth", ["microsoft", "google"])
async def test_a_token_logs_in_and_a_revoked_one_is_replaced(dovecot, issuer, auth):
    dovecot.accept_tokens(f"{issuer.url}/introspect")
    dovecot.deliver(WREN, NOTE)
    shared = Login(dovecot.account(WREN, "tls", **issuer.fields(auth)), issuer.secret(auth))
    for tokens_so_far in (1, 2):
        async with open_folder(shared) as folder:
            assert len(await folder.newer_than(0)) == 1
            assert "IDLE" in folder._connection.capabilities
        assert len(issuer.issued) == tokens_so_far
        issuer.revoked.update(issuer.issued)


async def test_a_second_rejected_token_is_a_refusal(dovecot, issuer):
    dovecot.accept_tokens(f"{issuer.url}/introspect")
    issuer.issues_dead_tokens = True
    refusal = await refusal_of(Login(dovecot.account(WREN, **issuer.fields("microsoft")), issuer.client_secret))
    assert refusal.rule == "mail-login"
    assert len(issuer.issued) == 2


async def test_no_secret_or_mail_text_is_logged_even_at_debug(dovecot, issuer, caplog):
    dovecot.accept_tokens(f"{issuer.url}/introspect")
    dovecot.deliver(WREN, NOTE)
    caplog.set_level(logging.DEBUG)
    caplog.set_level(logging.DEBUG, "aioimaplib.aioimaplib")
    by_token = Login(dovecot.account(WREN, **issuer.fields("microsoft")), issuer.client_secret)
    for each in (login(dovecot), by_token):
        async with open_folder(each) as folder:
            await folder.fetch(1)
    encoded = [b64encode(text.encode()).decode()[:16] for text in (f"user={WREN}", f"\0{WREN}")]
    for private in (dovecot.password, issuer.client_secret, *issuer.issued, "tangerine", *encoded):
        assert private not in caplog.text
