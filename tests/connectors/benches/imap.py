"""Real Dovecot, with a public folder under an ACL."""

from harness.office import at, letter
from tests.connectors.benches import Bench

SETTINGS = """
mail_plugins = acl
protocol imap {{
  mail_plugins = acl imap_acl
}}
plugin {{
  acl = vfile:cache_secs=0
}}
namespace inbox {{
  inbox = yes
  separator = /
}}
namespace {{
  type = public
  separator = /
  prefix = Public/
  location = maildir:{folder}/public
}}
"""
KEEPER, LOGIN = at("keeper"), at("sync")


class ImapBench(Bench):
    """The keeper changes the folder, and the connector logs in as another user."""

    lacks = {
        "edit": "a message can't be changed",
        "empty_page": "a search is not paged",
        "throttle": "it has no 429",
        "hook": "it has no webhooks",
        "break_listing": "a search is all or nothing",
    }

    def __init__(self, request):
        self.dovecot = dovecot = request.getfixturevalue("dovecot")
        self.secret, self.top = dovecot.password, f"Public/{self.name}"
        self.options = {
            "url": f"imaps://127.0.0.1:{dovecot.imaps_port}",
            "login": LOGIN,
            "folder": self.top,
            "ca": dovecot.ca,
        }
        for path in ("public", "public/.depot", "public/.depot/cur", "public/.depot/new", "public/.depot/tmp"):
            (dovecot.folder / path).mkdir()
            dovecot._own(dovecot.folder / path)
        dovecot.write("public/dovecot-acl", f"user={KEEPER} lrwstipekxa\n")
        rights = {KEEPER: "lrwstipekxa", LOGIN: "lra", at("bo"): "lr", at("cy"): "lr"}
        dovecot.write("public/.depot/dovecot-acl", "".join(f"user={who} {held}\n" for who, held in rights.items()))
        self._settings = SETTINGS.format(folder=dovecot.folder)
        dovecot.restart(self._settings)

    def do(self, *commands, login=KEEPER):
        with self.dovecot.imap(login) as imap:
            for name, *arguments in commands:
                result, said = getattr(imap, name)(*arguments)
                assert result == "OK", said

    def add(self, text, folder=None, flags=None, login=KEEPER):
        message = letter("bo", "depot", text)
        self.do(("append", folder or self.top, flags, None, message.as_bytes()), login=login)
        return message["Message-ID"]

    def delete(self, item):
        with self.dovecot.imap(KEEPER) as imap:
            imap.select(self.top)
            imap.store(imap.search(None, "HEADER", "Message-ID", f'"{item}"')[1][0], "+FLAGS", "\\Deleted")
            imap.expunge()

    def rename(self, name):
        self.do(("rename", self.top, f"Public/{name}"))
        self.top = f"Public/{name}"
        self.options = self.options | {"folder": self.top}

    def dismiss(self, email):
        self.do(("deleteacl", self.top, email))

    def shut(self, closed=True):
        self.do(("deleteacl", self.top, LOGIN) if closed else ("setacl", self.top, LOGIN, "lra"))

    def expire_cursor(self):
        """As after a restore: the same mail, under another UIDVALIDITY."""
        self.dovecot.stop()
        for index in (self.dovecot.folder / "public/.depot").glob("dovecot.index*"):
            index.unlink()
        self.dovecot.write("public/.depot/dovecot-uidlist", "3 V7 N40\n")
        self.dovecot.start(self._settings)


BENCH = ImapBench
