"""A stand-in for Bitbucket Cloud."""

import base64
import hmac
import json
import re
from datetime import datetime

from harness.office import at
from journeyman.connectors.feeds.platform import Hook
from tests.connectors.hosted import ForgeBench
from tests.connectors.stand_in import Reply

UUID = "{0d3e-7}"


def user(name):
    return {"type": "app_user" if name == "lint" else "user", "uuid": f"{{u-{name}}}", "display_name": name.title()}


def basic(login):
    return f"Basic {base64.b64encode(login.encode()).decode()}"


class BitbucketBench(ForgeBench):
    """An item is a pull request's one comment, since a pull request can't be deleted."""

    lacks = {"delete_in_feed": "a deleted comment need not touch its pull request's time, and comes as a webhook"}

    def __init__(self, request):
        super().__init__(request)
        self.options = {"url": f"{self.url}/2.0", "clone_url": self.url, "workspace": "acme"}
        self.options["emails"], self.pulls, self.comments = f"{at('bo')}, {at('cy')}", {}, {}

    def add(self, text, **fields):
        id, time = next(self.ids), self.now().isoformat()
        self.pulls[id] = {"id": id, "title": f"Crate {id}", "state": "OPEN", "author": user("cy")}
        self.pulls[id] |= {"summary": {"raw": ""}, "created_on": time, "updated_on": time} | fields
        self.comments[id] = []
        self.comment(id, text)
        return id

    def comment(self, pull, text, by="bo", **fields):
        comment = {"id": next(self.ids), "content": {"raw": text}, "user": user(by), "deleted": False}
        self.comments[pull].append(comment | {"created_on": self.now().isoformat()} | fields)

    def edit(self, item, text):
        self.comments[item][0]["content"]["raw"] = text
        self.pulls[item]["updated_on"] = self.now().isoformat()

    def delete(self, item):
        self.comments[item][0] |= {"deleted": True, "content": {"raw": ""}}

    def hook(self, secret, event="pullrequest:updated", **fields):
        body = json.dumps({"repository": {"uuid": UUID}} | fields).encode()
        signature = f"sha256={hmac.new(secret.encode(), body, 'sha256').hexdigest()}"
        return Hook({"x-hub-signature": signature, "x-event-key": event}, {}, body)

    def git_authorization(self):
        return basic(f"{'x-bitbucket-api-token-auth' if ':' in self.secret else 'x-token-auth'}:t0ken")

    def answer_api(self, asked):
        if asked.headers["authorization"] not in ("Bearer t0ken", basic(f"{at('ada')}:t0ken")):
            return Reply(401, {})
        query, path = asked.query, asked.path.replace(UUID, "gone" if self.closed else "repo")
        match path.split("/")[2:]:
            case ["workspaces", "acme"]:
                return {"slug": "acme", "name": "Acme"}
            case ["workspaces", "acme", "members"]:
                named = [name for name in ("bo", "cy", "di") if f'"{at(name)}"' in query.get("q", "")]
                assert not named or query["fields"] == "+values.user.email"
                return self._listing([{"user": user(name) | {"email": at(name)}} for name in named], asked)
            case ["workspaces", "acme", "permissions", "repositories", "repo"]:
                return self._listing([{"user": user(name), "permission": "read"} for name in self.readers], asked)
            case ["repositories", "acme"]:
                repository = {"uuid": UUID, "full_name": f"acme/{self.name}", "is_private": not self.public}
                return self._listing([repository], asked)
            case ["repositories", "acme", "repo", "pullrequests"]:
                assert int(query["pagelen"]) <= 50
                states = re.findall(r'state="(\w+)"', query.get("q", "")) or ["OPEN"]
                since = datetime.fromisoformat(query.get("q", "").partition("updated_on>=")[2] or "2000-01-01T00:00Z")
                pulls = [each for each in map(self._pull, self.pulls) if each["state"] in states]
                pulls = [each for each in pulls if datetime.fromisoformat(each["updated_on"]) >= since]
                self.served += len(pulls)
                return self._listing(pulls, asked)
            case ["repositories", "acme", "repo", "pullrequests", id, *comments] if int(id) in self.pulls:
                self.served += 1
                return self._listing(self.comments[int(id)], asked) if comments else self._pull(int(id))
        return Reply(404, {})

    def _pull(self, id):
        return self.pulls[id] | {"comment_count": sum(not each["deleted"] for each in self.comments[id])}

    def _listing(self, items, asked):
        if not (page := self.page(items, asked.query.get("page"))):
            return Reply(503, {})
        return {"values": page[0]} | ({"next": self.link(asked, page[1])} if page[1] else {})


BENCH = BitbucketBench
