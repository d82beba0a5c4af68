"""A shared mailbox at the stand-in for Graph."""

from harness.office import at, letter
from tests.connectors.graph_stand_in import GraphBench, fault, user


class MailBench(GraphBench):
    """Every user has the same folders and mail."""

    space = "id-depot"
    lacks = {"edit": "a message can't be changed", "dismiss": "Graph doesn't list a mailbox's delegates"}

    def __init__(self, request):
        super().__init__(request)
        self.users["depot"] = user("depot") | {"displayName": "depot"}
        self.options |= {"mailboxes": at("depot"), "readers": f"{at('bo')},{at('cy')}"}
        self.folders = {"inbox": "root", "work": "inbox", "deleteditems": "root"}
        self.raw, self.sizes, self.changes = {}, {}, {}

    def add(self, text, folder="inbox", size=None, **more):
        id = f"AAk/{self.tick()}="
        self.raw[id], self.sizes[id] = letter("bo", "depot", text).as_bytes(), size
        self.changes[folder, id] = self.version, {"id": id, "isDraft": False, "hasAttachments": bool(size)} | more
        return id

    def leave(self, item, folder="inbox"):
        self.changes[folder, item] = self.tick(), {"id": item, "@removed": {"reason": "deleted"}}

    def arrive(self, item, folder):
        self.changes[folder, item] = self.tick(), {"id": item, "isDraft": False}

    def delete(self, item):
        self.leave(item)
        self.arrive(item, "deleteditems")

    def rename(self, name):
        self.users["depot"]["displayName"] = name

    def content(self, asked, path):
        self.needs("MailboxSettings.Read" if path[-1] == "mailboxSettings" else "Mail.Read")
        match path[2:]:
            case ["mailboxSettings"]:
                return {"userPurpose": "shared" if path[1] == "id-depot" else "user"}
            case ["mailFolders", "delta"]:
                shown = [{"id": id, "displayName": id.title(), "parentFolderId": up} for id, up in self.folders.items()]
                return self.paged(asked, shown)
            case ["mailFolders", name]:
                return {"id": name} if name in self.folders else fault(404, "ErrorItemNotFound")
            case ["mailFolders", "inbox", "messages"]:
                return {"value": []}
            case ["mailFolders", name, "messages", "delta"]:
                changes = [each for (folder, _), each in self.changes.items() if folder == name]
                return self.delta(asked, changes, fault(400, "SyncStateNotFound"))
            case ["messages", *id, "$value"]:
                self.served += 1
                return self.raw["/".join(id)]
            case ["messages", *id]:
                size = {"id": "Integer 0xe08", "value": str(self.sizes["/".join(id)])}
                return {"singleValueExtendedProperties": [size]}
        raise AssertionError(path)


BENCH = MailBench
