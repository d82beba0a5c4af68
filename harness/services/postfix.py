"""Real Postfix, OpenDKIM and OpenDMARC in front of Dovecot, set up by the manual's recipe.

Postfix listens on loopback, looks up no names, and can deliver only to that Dovecot. The filters and their DNS server
run in a network namespace that has nothing but loopback, since OpenDMARC can't be told which DNS server to ask.
"""

import os
import shutil
import signal
import smtplib
import ssl
import subprocess
import tempfile
import time
from base64 import b64encode
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import dkim
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat

from harness import manual
from harness.ports import free_ports
from harness.services.dovecot import HOST, running_dovecot
from harness.services.missing import missing
from journeyman.graph.records.account import Server, Trust

NAME = "mx.acme.example"
PERMITTED, ELSEWHERE = "192.0.2.10", "198.51.100.66"
"""What Postfix is told that a client's address is. Every SPF record permits the first. Nothing connects to either."""
WITH_DMARC = ("acme.example", "client.example", "lists.example", "forger.example")
WITHOUT_DMARC = ("small.example",)
_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"
_MASTER = "/usr/lib/postfix/sbin/master"

_MAIN = """
compatibility_level = 3.6
queue_directory = {folder}/spool
data_directory = {folder}/data
maillog_file = {folder}/log
maillog_file_prefixes = {folder}
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
mynetworks =
mydestination =
alias_maps =
smtpd_peername_lookup = no
smtp_dns_support_level = disabled
lmtp_dns_support_level = disabled
default_transport = error
relay_transport = error
virtual_mailbox_domains = {domains}
virtual_transport = lmtp:inet:[127.0.0.1]:{lmtp}
smtpd_authorized_xclient_hosts = 127.0.0.1
smtpd_sasl_type = dovecot
smtpd_sasl_path = inet:127.0.0.1:{auth}
smtpd_tls_chain_files = {certificate}
in_flow_delay = 0
"""
_SERVICES = """
127.0.0.1:{smtp} inet n - n - - smtpd
127.0.0.1:{submission} inet n - n - - smtpd -o smtpd_tls_security_level=encrypt -o smtpd_sasl_auth_enable=yes
cleanup unix n - n - 0 cleanup
qmgr unix n - n 300 1 qmgr
tlsmgr unix - - n 1000? 1 tlsmgr
rewrite unix - - n - - trivial-rewrite
bounce unix - - n - 0 bounce
defer unix - - n - 0 bounce
trace unix - - n - 0 bounce
proxymap unix - - n - - proxymap
error unix - - n - - error
retry unix - - n - - error
lmtp unix - - n - - lmtp
anvil unix - - n - 1 anvil
scache unix - - n - 1 scache
postlog unix-dgram n - n - 1 postlogd
"""
_FILTERS = """
set -e
ip link set lo up
mount --bind resolv.conf /etc/resolv.conf
dnsmasq --keep-in-foreground --conf-file=dnsmasq.conf &
until [ -s dnsmasq.pid ]; do sleep 0.02; done
opendkim -f -x opendkim.conf &
opendmarc -f -c opendmarc.conf &
wait
"""


class Postfix:
    """Every address at the test's domains has a mailbox, and logs in with `password`. Every method blocks."""

    trust = Trust(preset="postfix", server_name=NAME)

    def __init__(self, dovecot, folder):
        self.dovecot, self.folder, self.password = dovecot, folder, dovecot.password
        self.smtp_port, self.submission_port, self._auth_port = free_ports(3)
        self._keys = {each: rsa.generate_private_key(65537, 2048) for each in (*WITH_DMARC, *WITHOUT_DMARC)}

    def account(self, login):
        return self.dovecot.account(login, smtp=Server(host=HOST, port=self.submission_port, security="starttls"))

    def read(self, login):
        return self.dovecot.read(login)

    def signed(self, raw, domain):
        """As that domain's own server would sign it."""
        return dkim.sign(raw, b"mail", domain.encode(), self._pem(domain)) + raw

    def submit(self, login, recipient, raw):
        with smtplib.SMTP(HOST, self.submission_port, local_hostname="laptop.example", timeout=60) as smtp:
            smtp.starttls(context=ssl.create_default_context(cadata=self.dovecot.ca))
            smtp.login(login, self.password)
            smtp.sendmail(login, [recipient], raw)

    def receive(self, sender, recipient, raw, origin=ELSEWHERE):
        """As from another server. The filters would take a client on loopback for one of the org's own."""
        with smtplib.SMTP(HOST, self.smtp_port, local_hostname="out.example", timeout=60) as smtp:
            smtp.ehlo()
            assert smtp.docmd("XCLIENT", f"ADDR={origin} NAME=out.example")[0] == 220
            smtp.ehlo()
            smtp.sendmail(sender, [recipient], raw)

    def delivered(self, recipient):
        """Wait for a mailbox's only message."""
        self._await(f"mail to {recipient}", lambda: self.dovecot.read_raw(recipient))
        [raw] = self.dovecot.read_raw(recipient)
        return raw

    @contextmanager
    def running(self):
        self.dovecot.restart(f"service auth {{\n inet_listener {{\n  port = {self._auth_port}\n }}\n}}")
        self._make_folders()
        self._configure_postfix()
        self._configure_filters()
        with ExitStack() as stack:
            stack.enter_context(self._process("unshare", "--net", "--mount", "sh", "-c", _FILTERS))
            stack.enter_context(self._process(_MASTER, "-c", self.folder, "-d"))
            self._await("The filters", lambda: len(list(self.folder.glob("spool/open*/*.sock"))) == 2)
            self._await("Postfix", self._greets)
            yield self

    def _recipe(self, name):
        [text] = [each for each in manual.blocks("docs/how-to/postfix.md", "conf") if each.split()[1].endswith(name)]
        for usual, ours in (("/var/spool/postfix", "spool"), ("/etc/postfix", ""), ("/etc/dkimkeys", "keys")):
            text = text.replace(usual, str(self.folder / ours))
        return text

    def _make_folders(self):
        self.folder.chmod(0o755)
        (self.folder / "spool/pid").mkdir(parents=True)
        queues = ("incoming", "active", "deferred", "defer", "bounce", "corrupt", "hold", "trace", "private", "public")
        for name in ("data", *(f"spool/{queue}" for queue in queues)):
            self._make(name, "postfix", "postfix", 0o700)
        for name in ("opendkim", "opendmarc"):
            self._make(f"spool/{name}", name, "postfix", 0o2750)
        self._make("keys", "opendkim", "opendkim", 0o700)

    def _make(self, name, user, group, mode):
        (path := self.folder / name).mkdir()
        shutil.chown(path, user, group)
        path.chmod(mode)

    def _configure_postfix(self):
        main = _MAIN.format(
            folder=self.folder,
            domains=" ".join(self._keys),
            lmtp=self.dovecot.lmtp_port,
            auth=self._auth_port,
            certificate=self.dovecot.folder / "server.pem",
        )
        self._write("main.cf", main + self._recipe("main.cf"))
        self._write("master.cf", _SERVICES.format(smtp=self.smtp_port, submission=self.submission_port))
        self._write("header_checks", self._recipe("header_checks"))

    def _configure_filters(self):
        key = self._write("keys/mail.private", self._pem("acme.example").decode())
        shutil.chown(key, "opendkim")
        key.chmod(0o600)
        # OpenDKIM would ask the root servers. It checks every folder above its key, and anyone may write to /tmp.
        self._write("opendkim.conf", f"{self._recipe('opendkim.conf')}Nameservers {HOST}\nRequireSafeKeys no\n")
        self._write("opendmarc.conf", self._recipe("opendmarc.conf"))
        self._write("resolv.conf", f"nameserver {HOST}\n")
        lines = ["no-resolv", "no-hosts", "local=/#/", f"listen-address={HOST}", "bind-interfaces"]
        lines += [f"pid-file={self.folder}/dnsmasq.pid", "log-facility=-"]
        for domain, private in self._keys.items():
            public = b64encode(private.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo))
            lines.append(f'txt-record=mail._domainkey.{domain},"v=DKIM1; k=rsa; p={public.decode()}"')
            lines.append(f'txt-record={domain},"v=spf1 ip4:{PERMITTED} -all"')
        lines += [f'txt-record=_dmarc.{domain},"v=DMARC1; p=none"' for domain in WITH_DMARC]
        self._write("dnsmasq.conf", "\n".join(lines) + "\n")

    def _write(self, name, text):
        (path := self.folder / name).write_text(text)
        os.utime(path, (0, 0))  # Postfix waits for a file that was changed a moment ago
        return path

    def _pem(self, domain):
        return self._keys[domain].private_bytes(Encoding.PEM, PrivateFormat.TraditionalOpenSSL, NoEncryption())

    @contextmanager
    def _process(self, *command):
        with (self.folder / "output").open("a") as output:
            process = subprocess.Popen(
                command, env={"PATH": _PATH}, cwd=self.folder, stdout=output, stderr=output, start_new_session=True
            )
        try:
            yield
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def _greets(self):
        with suppress(OSError), smtplib.SMTP(HOST, self.smtp_port, local_hostname="localhost", timeout=10):
            return True
        return False

    def _await(self, what, look):
        deadline = time.monotonic() + 30
        while not look():
            if time.monotonic() > deadline:
                said = [path.read_text() for path in (self.folder / "output", self.folder / "log") if path.exists()]
                pytest.fail(f"{what} did not come:\n" + "".join(said), pytrace=False)
            time.sleep(0.05)


@pytest.fixture(scope="module")
def postfix():
    if not all(shutil.which(each, path=_PATH) for each in (_MASTER, "opendkim", "opendmarc", "dnsmasq", "ip")):
        missing("Postfix with its filters", "see the packages in .ci/run")
    if os.geteuid() or subprocess.call(["unshare", "--net", "--mount", "true"]):
        missing("Postfix in a namespace", "run the tests as root, where `unshare --net --mount` is allowed")
    with (
        running_dovecot() as dovecot,
        tempfile.TemporaryDirectory(prefix="postfix") as folder,
        Postfix(dovecot, Path(folder)).running() as server,
    ):
        yield server
