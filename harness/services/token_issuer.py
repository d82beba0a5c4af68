"""A stand-in for Microsoft's and Google's token endpoints, which checks every part of a request."""

import json
import secrets
import threading
import time
from base64 import urlsafe_b64decode
from functools import cache
from http.server import BaseHTTPRequestHandler, HTTPServer
from socketserver import TCPServer
from urllib.parse import parse_qsl

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa

ROBOT = "mail@acme-project.iam.example"


@cache
def _key(_name):
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def key_file(name="registered"):
    """A service account's key. The issuer knows only the one called `registered`."""
    pem = _key(name).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    fields = {"type": "service_account", "client_email": ROBOT, "private_key_id": "k1", "private_key": pem.decode()}
    return json.dumps(fields)


class TokenIssuer(HTTPServer):
    mailbox = "wren@acme.example"
    client_id = "11111111-2222-3333-4444-555555555555"
    client_secret = "entra~secret+value&more"

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.issued = []
        self.revoked = set()
        self.issues_dead_tokens = False
        self.lifetime = 3600
        self.canned = None
        """A status and a body to answer with instead."""

    def server_bind(self):
        TCPServer.server_bind(self)  # HTTPServer's own looks up the host's name.

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def fields(self, auth):
        """For an `Account`."""
        app = {"tenant": "acme.example", "client_id": self.client_id} if auth == "microsoft" else {}
        return {"auth": auth, "token_url": f"{self.url}/{auth}", **app}

    def secret(self, auth):
        return self.client_secret if auth == "microsoft" else key_file()

    def owner(self, token):
        return self.mailbox if token in self.issued and token not in self.revoked else None

    def answer(self, path, form):
        if path == "/introspect":
            return 200, {"active": self.owner(form.get("token")) is not None, "email": self.mailbox}
        if self.canned:
            return self.canned
        if path == "/microsoft" and not self._microsoft_would_grant(form):
            return 401, {"error": "invalid_client", "error_description": f"AADSTS7000215: not accepted: {form}"}
        if path != "/microsoft" and not (path == "/google" and self._google_would_grant(form)):
            return 400, {"error": "invalid_grant", "error_description": f"Not accepted: {form}"}
        self.issued.append(token := secrets.token_urlsafe(1200))  # Entra's are about this long.
        if self.issues_dead_tokens:
            self.revoked.add(token)
        return 200, {"access_token": token, "token_type": "Bearer", "expires_in": self.lifetime}

    def _microsoft_would_grant(self, form):
        return form == {
            "grant_type": "client_credentials",
            "client_id": self.client_id,
            "client_secret": self.client_secret,
            "scope": "https://outlook.office365.com/.default",
        }

    def _google_would_grant(self, form):
        signed, _, signature = form["assertion"].rpartition(".")
        try:
            public = _key("registered").public_key()
            public.verify(_decoded(signature), signed.encode(), padding.PKCS1v15(), hashes.SHA256())
        except InvalidSignature:
            return False
        header, claims = (json.loads(_decoded(part)) for part in signed.split("."))
        issued, expires = claims.pop("iat"), claims.pop("exp")
        claims.pop("jti", None)  # optional in RFC 7523
        wanted = {"iss": ROBOT, "sub": self.mailbox, "scope": "https://mail.google.com/", "aud": f"{self.url}/google"}
        return (
            form["grant_type"] == "urn:ietf:params:oauth:grant-type:jwt-bearer"
            and header == {"alg": "RS256", "typ": "JWT", "kid": "k1"}
            and claims == wanted
            and issued <= time.time() < expires <= issued + 3600
        )


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        status, answer = self.server.answer(self.path, form)
        body = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        """Quiet, or every request would be printed."""


def _decoded(part):
    return urlsafe_b64decode(part + "==")
