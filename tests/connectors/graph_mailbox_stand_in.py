"""One mailbox at the stand-in for Graph, for an app whose roles Exchange gives."""

import email
import email.policy
import threading
from base64 import b64decode

from harness.office import at
from journeyman import clock
from journeyman.graph.records.account import Account
from tests.connectors.graph_stand_in import APP, TENANT, GraphBench, fault
from tests.connectors.stand_in import Reply

FROM_INSIDE = (
    b"Received: from A.prod.outlook.com (::1) by B.eurprd01.prod.outlook.com with HTTPS; date\r\n"
    b"X-MS-Exchange-Organization-AuthAs: Internal\r\nX-MS-Exchange-Organization-AuthMechanism: 04\r\n"
)
AT_THE_DOOR = b"Received: from a.example (192.0.2.1) by C.mail.protection.outlook.com (10.0.0.1); date\r\n"


class Exchange(GraphBench):
    def __init__(self, request):
        super().__init__(request)
        self.roles, self.scope, self.inbox, self.sent = set(), {at("wren")}, {}, []
        self.fetch_replies, self.send_replies, self._changing = {}, [], threading.Lock()
        self.stalling, self.stalled, self._released = False, threading.Event(), threading.Event()
        request.addfinalizer(self._released.set)
        urls = {"graph_url": f"{self.url}/v1.0", "token_url": f"{self.url}/{TENANT}/oauth2/v2.0/token"}
        app = {"auth": "microsoft", "tenant": TENANT, "client_id": APP}
        self.account = Account(transport="graph", login=at("wren"), **app, **urls)

    def deliver(self, raw, received=None):
        with self._changing:
            id = f"AAk/{self.version + 1}="
            self.inbox[id] = self.version + 1, (received or clock.real_now()).strftime("%Y-%m-%dT%H:%M:%SZ"), raw
            self.tick()
        return id

    def content(self, asked, path):
        if path[1] not in self.scope:
            return fault(403, "ErrorAccessDenied")
        match path[2:]:
            case ["mailFolders", "inbox"]:
                return {"id": "inbox-id"}
            case ["mailFolders", "inbox", "messages", "delta"]:
                assert "$filter" not in asked.query
                with self._changing:  # or the new token could cover a mail that isn't listed
                    listed = [(made, {"id": id, "receivedDateTime": at}) for id, (made, at, _) in self.inbox.items()]
                    return self.delta(asked, listed[::-1], fault(410, "SyncStateNotFound"))
            case ["messages", *id, "$value"]:
                id = "/".join(id)
                return self.fetch_replies.get(id) or self.inbox[id][2]
            case ["sendMail"]:
                return self._send(asked)
        raise AssertionError(path)

    def _send(self, asked):
        """An answer in `send_replies` comes with whether the message went out all the same."""
        assert (asked.method, asked.headers["content-type"]) == ("POST", "text/plain")
        reply, goes = self.send_replies.pop(0) if self.send_replies else (Reply(202, b""), True)
        raw = b64decode(asked.body, validate=True)
        if goes:
            self.sent.append(message := email.message_from_bytes(raw, policy=email.policy.default))
            if at("wren") in message["To"]:
                self.deliver(FROM_INSIDE + raw)
        if self.stalling:
            self.stalled.set()
            self._released.wait()
        return reply
