"""A stand-in for all of Microsoft that a Teams bot meets: the token endpoint, the signing keys and the Bot Connector.

It follows Microsoft's documents, and is strict where they name an error.
"""

import itertools
import json
import re
import secrets
import threading
import time
import uuid
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest
from joserfc import jwt
from joserfc.jwk import RSAKey

TENANT = "0a0a0a0a-1111-4222-8333-444444444444"
OTHER_TENANT = "0b0b0b0b-1111-4222-8333-444444444444"
APP = "0c0c0c0c-1111-4222-8333-444444444444"
SECRET = "bot~secret+value&more"
ISSUER = "https://issuer.invalid"
BLOCKED = 403, {"errorCode": 209, "message": json.dumps({"subCode": "MessageWritesBlocked"})}


@cache
def key(name):
    return RSAKey.generate_key(2048, {"kid": name})


def member(name, **changes):
    """A colleague's line in a roster."""
    email = name if "@" in name else f"{name}@acme.example"
    return {
        "id": f"29:{name}",
        "aadObjectId": str(uuid.uuid5(uuid.NAMESPACE_DNS, name)),
        "name": name.partition("@")[0].title(),
        "email": email,
        "userPrincipalName": email,
        "tenantId": TENANT,
        "userRole": "user",
    } | changes


def guest(email):
    return member(email, userPrincipalName=f"{email.replace('@', '_')}#EXT#@acme.example", userRole="guest")


class BotConnector(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.service_url = f"{self.url}/emea/{TENANT}/"
        self.apps = {APP: SECRET}
        self.published = {"first": ["msteams"], "webchat": ["webchat"]}
        self.signing = "first"
        self.issued = set()
        self.rosters = {}
        self.page_size = 500
        self.posted = []
        """Each activity that it took, with its chat."""
        self.calls = []
        self.canned = defaultdict(list)
        """For a kind of call, or that and a chat: answers, or functions to run first, each used once."""
        self._ids = itertools.count(1_700_000_000_000)

    def server_bind(self):
        TCPServer.server_bind(self)  # HTTPServer's own looks up the host's name.

    @property
    def settings(self):
        """Every address that would otherwise be Microsoft's."""
        return {
            "teams_login": f"{self.url}/login",
            "teams_keys": f"{self.url}/metadata",
            "teams_issuer": ISSUER,
            "teams_services": self.url,
        }

    def token(self, signed_with=None, kid=None, **changes):
        now = int(time.time())
        claims = {"iss": ISSUER, "aud": APP, "nbf": now, "exp": now + 3600, "serviceurl": self.service_url} | changes
        name = signed_with or self.signing
        claims = {name: value for name, value in claims.items() if value is not None}
        return "Bearer " + jwt.encode({"alg": "RS256", "kid": kid or name}, claims, key(name))

    def chat(self, kind, *members):
        """Returns its ID, which for a channel is that of a new thread."""
        members = [member(each) if isinstance(each, str) else each for each in members]
        room = f"a:{members[0]['id']}" if kind == "personal" else f"19:{secrets.token_hex(4)}@thread.{kind}"
        self.rosters[room] = members
        return f"{room};messageid={next(self._ids)}" if kind == "channel" else room

    def roster(self, chat):
        return self.rosters[chat.partition(";")[0]]

    def activity(self, chat, sender, text=None, mention=True, app=APP, **changes):
        kind = "personal" if chat.startswith("a:") else re.search(r"@thread\.(\w+)", chat)[1]
        bot = {"id": f"28:{app}", "name": "Wren (AI)"}
        entities = [{"type": "clientInfo", "locale": "en-GB"}]
        if text is not None and mention and kind != "personal":
            entities.append({"type": "mention", "text": "<at>Wren (AI)</at>", "mentioned": bot})
            text = f"<at>Wren (AI)</at>&nbsp;{text}"
        return {
            "type": "message",
            "id": str(next(self._ids)),
            "timestamp": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%f0Z"),
            "serviceUrl": self.service_url,
            "channelId": "msteams",
            "from": {"id": f"29:{sender}", "name": sender.partition("@")[0].title()},
            "conversation": {"id": chat, "conversationType": kind, "tenantId": TENANT},
            "recipient": bot,
            "text": text,
            "entities": entities,
            "channelData": {"tenant": {"id": TENANT}} | changes.pop("channelData", {}),
        } | changes

    def messages(self, chat):
        return [each for where, each in self.posted if where == chat and each["type"] == "message"]

    def told(self, chat):
        return json.dumps(self.messages(chat), ensure_ascii=False) if self.messages(chat) else ""

    def answer(self, target, authorization, body):
        url = urlsplit(target)
        path = url.path.removeprefix(f"/emea/{TENANT}/v3/conversations")
        chat = unquote(path.split("/")[1]) if path != url.path and path else None
        call = {"": "open", "pagedmembers": "roster", "activities": "send"}.get(last := path.split("/")[-1], last)
        if call == "send" and json.loads(body)["type"] == "typing":
            call = "typing"
        self.calls.append(call)
        if waiting := self.canned[call, chat] or self.canned[call]:
            canned = waiting.pop(0)
            if answer := canned() if callable(canned) else canned:
                return answer
        if call == "metadata":
            return 200, {"issuer": ISSUER, "jwks_uri": f"{self.url}/keys"}
        if call == "keys":
            keys = [key(name).as_dict(private=False) | {"endorsements": by} for name, by in self.published.items()]
            return 200, {"keys": keys}
        if call == "token":
            return self._grant(path, dict(parse_qsl(body.decode())))
        if authorization.removeprefix("Bearer ") not in self.issued:
            return 401, {"message": "Authorization has been denied for this request."}
        if call == "open":
            return self._open(json.loads(body))
        if (chat if call == "roster" else chat.partition(";")[0]) not in self.rosters:
            return 404, {"error": {"code": "ConversationNotFound", "message": "Conversation not found."}}
        return self._page(chat, dict(parse_qsl(url.query))) if call == "roster" else self._take(chat, body)

    def _grant(self, path, form):
        wanted = {"grant_type": "client_credentials", "scope": f"{ISSUER}/.default", "client_id": form["client_id"]}
        wanted["client_secret"] = self.apps.get(form["client_id"])
        if path != f"/login/{TENANT}/oauth2/v2.0/token" or form != wanted:
            return 401, {"error": "invalid_client", "error_description": f"AADSTS7000215: not accepted: {form}"}
        self.issued.add(token := secrets.token_urlsafe(40))
        return 200, {"access_token": token, "token_type": "Bearer", "expires_in": 3600}

    def _open(self, asked):
        known = {each["id"]: each for roster in self.rosters.values() for each in roster}
        if asked["channelData"]["tenant"]["id"] != TENANT or asked["isGroup"] or len(asked["members"]) != 1:
            return 400, {"error": {"code": "BadArgument", "message": "Bad conversation."}}
        return 201, {"id": self.chat("personal", known[asked["members"][0]["id"]])}

    def _page(self, chat, query):
        start = int(query.get("continuationToken", 0))
        end = start + min(self.page_size, int(query["pageSize"]))
        more = {"continuationToken": str(end)} if end < len(self.rosters[chat]) else {}
        return 200, {"members": self.rosters[chat][start:end], **more}

    def _take(self, chat, body):
        activity = json.loads(body)
        labels = [each for each in activity.get("entities", []) if each["type"] == "https://schema.org/Message"]
        if len(json.dumps(activity, ensure_ascii=False).encode("utf-16")) > 80_000:
            return 413, {"error": {"code": "MessageSizeTooBig", "message": "Message size too large."}}
        if len(labels) > 1 or any(len(each.get("citation", [])) > 20 for each in labels):
            return 400, {"error": {"code": "BadArgument", "message": "Bad entities."}}
        self.posted.append((chat, activity))
        return (201, {"id": str(next(self._ids))}) if activity["type"] == "message" else (202, None)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, answer, *headers = self.server.answer(self.path, self.headers.get("Authorization", ""), body)
        content = b"" if answer is None else json.dumps(answer).encode()
        self.send_response(status)
        for name, value in [*headers, *([("Content-Type", "application/json")] if content else [])]:
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(content)))
        with suppress(ConnectionError):  # the kill switch cuts connections
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST

    def log_message(self, *_):
        """Quiet, or every request would be printed."""


@pytest.fixture
def microsoft():
    with BotConnector() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
