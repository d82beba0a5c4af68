"""A stand-in for Jira Cloud."""

import hashlib
import hmac
import json
import re
from base64 import b64encode
from datetime import timedelta

from harness.office import at
from journeyman import clock
from journeyman.connectors.feeds.platform import Hook
from tests.connectors.stand_in import Reply, WebBench

PAGE = 2


def node(type, /, *content, **attrs):
    children = [{"type": "text", "text": each} if isinstance(each, str) else each for each in content]
    return {"type": type} | ({"content": children} if children else {}) | ({"attrs": attrs} if attrs else {})


def document(*blocks):
    return node("doc", *(node("paragraph", each) if isinstance(each, str) else each for each in blocks)) | {
        "version": 1
    }


def stamp(moment):
    return moment.strftime("%Y-%m-%dT%H:%M:%S.%f")[:-3] + "+0000"


class JiraBench(WebBench):
    """Browse Projects goes to a role, which holds the group `crew`. Everyone but Eve has the product."""

    secret = "jira-token"
    lacks = {"expire_cursor": "a window is a time, which never expires"}

    def __init__(self, request):
        super().__init__(request)
        self.options = {"url": self.url, "login": at("sync")}
        self.key, self.issues, self.hidden_addresses, self._count = "DEP", {}, set(), 10000
        self.groups = {"crew": ["bo", "cy"], "users": ["bo", "cy", "di"], "leads": ["bo"]}
        self.roles = {"1": ("Members", ["group:crew"]), "2": ("Administrators", ["cy"])}
        self.browse, self.levels = [{"type": "projectRole", "parameter": "1", "value": "1"}], {}
        self.held = {"BROWSE_PROJECTS", "ADMINISTER"}
        self._gap = self._broken = False

    def add(self, text, **fields):
        self._count += 1
        self.issues[id := str(self._count)] = {
            "summary": "Crates",
            "created": stamp(clock.real_now()),
            "reporter": self.user("bo"),
            "assignee": None,
            "status": {"name": "To Do", "statusCategory": {"key": "new"}},
            "project": {"id": "100"},
            "comments": [],
        }
        self.edit(id, text, **fields)
        return id

    def edit(self, item, text=None, **fields):
        self.issues[item] |= {"updated": stamp(clock.real_now())} | fields
        self.issues[item] |= {"description": document(text)} if text else {}

    def comment(self, item, text, author="bo", **more):
        comments = self.issues[item]["comments"]
        made = {"id": str(len(comments)), "author": self.user(author), "created": stamp(clock.real_now())}
        comments.append(made | {"body": document(text)} | more)
        self.edit(item)

    def delete(self, item):
        del self.issues[item]

    def rename(self, name):
        self.name, self.key = name, name.upper()

    def dismiss(self, email):
        self.groups["crew"].remove(email.partition("@")[0])

    def shut(self, closed=True):
        (self.held.discard if closed else self.held.add)("BROWSE_PROJECTS")

    def add_empty_page(self):
        self._gap = True

    def break_listing(self, broken=True):
        self._broken = broken

    def hook(self, secret, item=None):
        issue = {"id": item or str(self._count), "fields": {"project": {"id": "100"}}}
        body = json.dumps({"webhookEvent": "jira:issue_updated", "issue": issue}).encode()
        return Hook(
            {"x-hub-signature": "sha256=" + hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()}, {}, body
        )

    def user(self, name):
        user = {"accountId": f"id:{name}", "displayName": f"{name.title()} Tester", "active": True}
        user["accountType"] = "app" if name == "automation" else "atlassian"
        return user if name in self.hidden_addresses else user | {"emailAddress": at(name)}

    def answer(self, asked):
        query, browses = asked.query, "BROWSE_PROJECTS" in self.held
        known = asked.headers["authorization"] == "Basic " + b64encode(f"{at('sync')}:{self.secret}".encode()).decode()
        match asked.path.removeprefix("/rest/api/3").split("/")[1:]:
            case ["_edge", "tenant_info"]:
                return {"cloudId": "cloud-1"}
            case ["myself"]:
                return self.user("sync") if known else Reply(401, {})
            case _ if not known:
                return Reply(200, {"issues": [], "values": []}, {"X-Seraph-LoginReason": "AUTHENTICATED_FAILED"})
            case ["serverInfo"]:
                return {"baseUrl": "https://acme.example"}
            case ["mypermissions"]:
                names = query["permissions"].split(",")
                return {"permissions": {name: {"havePermission": name in self.held} for name in names}}
            case ["project", "search"]:
                project = {"id": "100", "key": self.key, "name": self.name, "lead": self.user("di")}
                return _paged([project | {"projectKeys": ["DEP", self.key]}] * browses, query)
            case ["project", "100", "permissionscheme"]:
                grants = [{"permission": "BROWSE_PROJECTS", "holder": each} for each in self.browse]
                return {"permissions": [*grants, {"permission": "ADD_COMMENTS", "holder": {"type": "anyone"}}]}
            case ["project", "100", "role"]:
                return {name: f"{self.url}/rest/api/3/project/100/role/{id}" for id, (name, _) in self.roles.items()}
            case ["project", "100", "role", id]:
                return {"actors": [_actor(each) for each in self.roles[id][1]]}
            case ["applicationrole"]:
                return [{"key": "jira-software", "groupDetails": [{"name": "users", "groupId": "id-users"}]}]
            case ["group", "member"]:
                members = self.groups.get(query.get("groupname") or query["groupId"].partition("id-")[2])
                return Reply(404, {}) if members is None else _paged([*map(self.user, members)], query)
            case ["issuesecurityschemes", "level", "member"]:
                return _paged([{"holder": each} for each in self.levels.get(query["levelId"], [])], query)
            case ["search", "jql"]:
                return self._search(query) if browses else {"issues": []}
            case ["issue", id, *_] if id not in self.issues or not browses:
                return Reply(404, {})
            case ["issue", id]:
                return self._shown(id, query["fields"])
            case ["issue", id, "comment"]:
                page = _paged(self.issues[id]["comments"], query)
                return {"comments": page["values"]} | {name: page[name] for name in ("startAt", "maxResults", "total")}
        raise AssertionError(asked.path)

    def _search(self, query):
        minutes = re.fullmatch(r"project = 100(?: AND updated >= -(\d+)m)? ORDER BY created ASC", query["jql"])[1]
        since = stamp(clock.real_now() - timedelta(minutes=int(minutes))) if minutes else ""
        ids = [id for id, each in self.issues.items() if each["updated"] >= since and each["project"]["id"] == "100"]
        pages = [ids[start : start + PAGE] for start in range(0, len(ids), PAGE)] or [[]]
        pages[1:1] = [[]] * self._gap
        at = int(query.get("nextPageToken", 0))
        if at and self._broken:
            return Reply(500, {})
        onward = {"nextPageToken": str(at + 1)} if at + 1 < len(pages) else {}
        return {"issues": [self._shown(id, query["fields"]) for id in pages[at]]} | onward

    def _shown(self, id, fields):
        if fields == "id":
            return {"id": id}
        self.served += "description" in fields
        shown = {name: self.issues[id].get(name) for name in fields.split(",")}
        return {"id": id, "key": f"{self.key}-{int(id) - 10000}", "fields": shown}


def _actor(name):
    if name.startswith("group:"):
        return {"actorGroup": {"groupId": name.replace("group:", "id-")}}
    return {"actorUser": {"accountId": f"id:{name}"}}


def _paged(values, query):
    start = int(query.get("startAt", 0))
    page = {"startAt": start, "maxResults": PAGE, "total": len(values), "isLast": start + PAGE >= len(values)}
    return page | {"values": values[start : start + PAGE]}


BENCH = JiraBench
