"""A stand-in for Gmail, held to its discovery document."""

import base64
from collections import defaultdict

from harness.office import at, letter
from tests.connectors.google_workspace import GoogleBench, error


class GmailBench(GoogleBench):
    """An item is a mail in the shared mailbox."""

    lacks = {"edit": "a mail can't be edited", "hook": "Gmail posts to no webhook, only to Cloud Pub/Sub"}

    def __init__(self, request):
        super().__init__(request, mailboxes=at("depot"))
        self.mails, self.history, self.oldest = defaultdict(dict), defaultdict(list), 0
        self.delegates = {at("bo"): "accepted", at("cy"): "accepted", at("di"): "pending"}
        self.aliases = {}

    def add(self, text, user="depot", labels=("INBOX",), size=None):
        id = f"m{next(self.ids)}"
        raw = (letter("bo", user, text) if isinstance(text, str) else text).as_bytes()
        self.mails[at(user)][id] = {
            "id": id,
            "threadId": f"t{id}",
            "labelIds": list(labels),
            "sizeEstimate": size or len(raw),
            "internalDate": "1767225600000",
            "raw": base64.urlsafe_b64encode(raw).decode().rstrip("="),
        }
        self._note(user, "messagesAdded", id)
        return id

    def delete(self, item):
        del self.mails[at("depot")][item]
        self._note("depot", "messagesDeleted", item)

    def label(self, item, label, user="depot", on=True):
        labels = self.mails[at(user)][item]["labelIds"]
        labels.append(label) if on else labels.remove(label)
        self._note(user, "labelsAdded" if on else "labelsRemoved", item, labelIds=[label])

    def rename(self, name):
        self.aliases[at("depot")] = at(name)

    def dismiss(self, email):
        del self.delegates[email]

    def shut(self, closed=True):
        self.suspended = {at("depot")} if closed else set()
        self.tokens.clear()

    def expire_cursor(self):
        self.oldest = next(self.ids)

    def answer_as(self, user, path, asked):
        query, mails = asked.query, self.mails[user]
        match path.removeprefix("v1/users/me/").split("/"):
            case ["profile"]:
                return {"emailAddress": self.aliases.get(user, user), "historyId": self._latest(user)}
            case ["labels"]:
                system = [{"id": id, "name": id, "type": "system"} for id in ("INBOX", "SPAM", "UNREAD")]
                return {"labels": [*system, {"id": "Label_1", "name": "Crates", "type": "user"}]}
            case ["settings", "delegates"]:
                delegates = self.delegates.items()
                return {"delegates": [{"delegateEmail": each, "verificationStatus": is_} for each, is_ in delegates]}
            case ["messages"]:
                found = [
                    {"id": id, "threadId": mail["threadId"]}
                    for id, mail in reversed(mails.items())
                    if {"SPAM", "TRASH"}.isdisjoint(mail["labelIds"])
                    and query.get("labelIds") in (None, *mail["labelIds"])
                ]
                return self.listing("messages", found, query.get("pageToken"))
            case ["messages", id] if id in mails:
                self.served += query["format"] == "raw"
                return {name: value for name, value in mails[id].items() if name != "raw" or query["format"] == "raw"}
            case ["history"] if int(query["startHistoryId"]) >= self.oldest:
                records = [each for each in self.history[user] if int(each["id"]) > int(query["startHistoryId"])]
                return self.listing("history", records, query.get("pageToken"), historyId=self._latest(user))
        return error(404, "notFound")

    def _latest(self, user):
        return str(max([1, self.oldest, *(int(each["id"]) for each in self.history[user])]))

    def _note(self, user, change, id, **more):
        self.history[at(user)].append({"id": str(next(self.ids)), change: [{"message": {"id": id}, **more}]})


BENCH = GmailBench
