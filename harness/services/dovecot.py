"""A real Dovecot on loopback: `dovecot` alone, or `mail_server` with a submission server in front of it."""

import email
import email.policy
import grp
import imaplib
import os
import pwd
import shutil
import signal
import smtplib
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
import trustme

from harness.ports import free_ports
from harness.services.missing import missing
from harness.services.submission import MailServer
from journeyman.graph.records.account import Account, Server

HOST = "127.0.0.1"


class Dovecot:
    """Any address has a mailbox, and logs in with `password`. Every method blocks, and none needs an event loop."""

    password = "dovecot-test-password"

    def __init__(self, program, folder):
        self.folder = folder
        self.imap_port, self.imaps_port, self.lmtp_port = free_ports(3)
        authority = trustme.CA()
        self.ca = authority.cert_pem.bytes().decode()
        self.certificate = authority.issue_cert(HOST)
        self._program = program
        self._process = None
        # Dovecot refuses to handle mail as root.
        self._owner = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
        (folder / "users").mkdir()
        self._own(folder, folder / "users")
        self.write("server.pem", self.certificate.private_key_and_cert_chain_pem.bytes().decode())

    def account(self, login, security="starttls", **fields):
        """For IMAP alone: its SMTP server is a placeholder that must not be dialled."""
        imap = Server(host=HOST, port=self.imaps_port if security == "tls" else self.imap_port, security=security)
        return Account(**{"imap": imap, "smtp": imap, "login": login, "ca": self.ca} | fields)

    def add_user(self, login, password):
        """Give a login a password of its own, besides the shared one."""
        self.write(f"users/{login.lower()}", f"{login.lower()}:{{PLAIN.HEX}}{password.encode().hex()}\n")

    def deliver(self, recipient, message, sender="sender@elsewhere.example"):
        """Over LMTP. `message` is bytes or an `EmailMessage`."""
        raw = message if isinstance(message, bytes) else message.as_bytes(policy=email.policy.SMTP)
        with smtplib.LMTP(HOST, self.lmtp_port, local_hostname="localhost", timeout=30) as lmtp:
            lmtp.sendmail(sender, [recipient], raw)

    def fill(self, login, count):
        """Many small messages at once, straight into the Maildir."""
        with self.imap(login) as imap:
            imap.select()
        for number in range(count):
            self.write(f"mail/{login}/cur/{number}.bulk:2,", f"Subject: Number {number}\n\nText\n")

    @contextmanager
    def imap(self, login):
        """Another client of the same mailbox."""
        with imaplib.IMAP4(HOST, self.imap_port, timeout=30) as imap:
            imap.login(login, self.password)
            yield imap

    def read_raw(self, login, folder="INBOX"):
        with self.imap(login) as imap:
            if imap.select(folder, readonly=True)[1] == [b"0"]:
                return []
            return [part[1] for part in imap.fetch("1:*", "(BODY.PEEK[])")[1] if isinstance(part, tuple)]

    def read(self, login, folder="INBOX"):
        return [email.message_from_bytes(raw, policy=email.policy.default) for raw in self.read_raw(login, folder)]

    def change_uidvalidity(self, login):
        """As after a restore from backup: a restart, the same mail, and UIDs that start again from 1."""
        with self.imap(login) as imap:
            imap.select()
            validity = int(imap.response("UIDVALIDITY")[1][0])
        self.stop()
        for index in (self.folder / "mail" / login.lower()).glob("dovecot*"):
            index.unlink()
        self.write(f"mail/{login.lower()}/dovecot-uidlist", f"3 V{validity + 1} N1\n")
        self.start()

    def accept_tokens(self, introspection_url):
        """Restart with XOAUTH2, asking that URL about each token."""
        settings = {
            "introspection_mode": "post",
            "introspection_url": introspection_url,
            "username_attribute": "email",
            "active_attribute": "active",
            "active_value": "true",
        }
        path = self.write("oauth2.conf", "".join(f"{name} = {value}\n" for name, value in settings.items()))
        passdb = f"passdb {{\n driver = oauth2\n mechanisms = xoauth2\n args = {path}\n}}"
        self.restart(f"auth_mechanisms = plain login xoauth2\n{passdb}")

    def restart(self, settings=""):
        self.stop()
        self.start(settings)

    def start(self, settings=""):
        """`settings` are more lines for its configuration, until the next start."""
        names = {
            "DIR": self.folder,
            "USER": self._owner.pw_name,
            "GROUP": grp.getgrgid(self._owner.pw_gid).gr_name,
            "PASSWORD": self.password,
            "IMAP": self.imap_port,
            "IMAPS": self.imaps_port,
            "LMTP": self.lmtp_port,
        }
        text = Path(__file__).with_name("dovecot.conf.in").read_text()
        for name, value in names.items():
            text = text.replace(f"@{name}@", str(value))
        as_owner = {"user": self._owner.pw_uid, "group": self._owner.pw_gid, "extra_groups": []}
        with self.write("output", "").open("w") as output:
            self._process = subprocess.Popen(
                [self._program, "-F", "-c", self.write("dovecot.conf", f"{text}{settings}\n")],
                # It looks its name up even when told it, so this is one that needs no DNS.
                env={"PATH": os.defpath, "DOVECOT_HOSTNAME": "localhost", "DOVECOT_HOSTDOMAIN": "mx.test"},
                cwd=self.folder,
                stdout=output,
                stderr=output,
                start_new_session=True,
                **(as_owner if os.geteuid() == 0 else {}),
            )
        self._await_greeting()

    def stop(self):
        """Its whole process group, since Dovecot's children outlive their parent to serve their clients."""
        if self._process is None:
            return
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._process = None
        (self.folder / "run/master.pid").unlink(missing_ok=True)
        for port in (self.imap_port, self.imaps_port, self.lmtp_port):
            _await_release(port)

    def write(self, name, text):
        path = self.folder / name
        path.write_text(text)
        self._own(path)
        return path

    def _own(self, *paths):
        for path in paths:
            os.chown(path, self._owner.pw_uid, self._owner.pw_gid)

    def _await_greeting(self):
        deadline = time.monotonic() + 30
        while self._process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), socket.create_connection((HOST, self.imap_port), timeout=10) as probe:
                if probe.recv(4) == b"* OK":
                    return
            time.sleep(0.01)
        said = [path.read_text() for path in (self.folder / "output", self.folder / "log") if path.exists()]
        pytest.fail("Dovecot did not start:\n" + "".join(said), pytrace=False)


def _await_release(port):
    deadline = time.monotonic() + 10
    while time.monotonic() < deadline:
        with suppress(OSError), socket.create_server((HOST, port)):
            return
        time.sleep(0.01)
    pytest.fail(f"Port {port} is still taken after Dovecot was stopped.", pytrace=False)


@contextmanager
def running_dovecot():
    program = shutil.which("dovecot", path=os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin"]))
    if program is None:
        missing("Dovecot", "apt-get install dovecot-imapd dovecot-lmtpd")
    version = subprocess.run([program, "--version"], capture_output=True, text=True, check=True).stdout
    if not version.startswith("2.3."):
        missing("Dovecot 2.3", "the tests' configuration is in its syntax, and Debian 12 and Ubuntu 24.04 ship it")
    # Not tmp_path: another account must reach it, and its sockets need short paths.
    with tempfile.TemporaryDirectory(prefix="dovecot") as folder:
        server = Dovecot(program, Path(folder))
        try:
            server.start()
            yield server
        finally:
            server.stop()


@pytest.fixture
def dovecot():
    with running_dovecot() as server:
        yield server


@pytest.fixture
def mail_server(dovecot):
    with MailServer(dovecot) as server:
        yield server
