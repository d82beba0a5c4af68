"""A shared drive's folders, and the limits that they put on what lies below them."""

from journeyman.connectors.platforms.google.api import Json
from journeyman.graph.ids import stable_id

FOLDER = "application/vnd.google-apps.folder"


class DriveFolders:
    def __init__(self, drive: str, folders: list[Json]) -> None:
        self._drive, self._folders = drive, {folder["id"]: folder for folder in folders}

    def limit_of(self, item: Json) -> str | None:
        """Return the IDs whose own grants open an item, up to the nearest limited folder, joined by `/`.

        It is empty where every member of the drive gets in, and None where the item's way to the root is not known.
        """
        granting, limited = [], False
        for _ in range(len(self._folders) + 1):
            if not limited and (item.get("inheritedPermissionsDisabled") or item.get("hasAugmentedPermissions")):
                granting.append(item["id"])
                limited = bool(item.get("inheritedPermissionsDisabled"))
            parent = next(iter(item.get("parents", ())), "")
            if parent == self._drive:
                return "/".join(granting) if limited else ""
            if parent not in self._folders:
                break
            item = self._folders[parent]
        return None

    def shape(self, newest: str) -> str:
        """Return a digest of the folders made up to `newest`, which changes when one goes or gets other limits."""
        older = [each for _, each in sorted(self._folders.items()) if each["createdTime"] <= newest]
        return stable_id("sh", [(each["id"], self.limit_of(each)) for each in older])

    def mark(self) -> tuple[str, str]:
        """Return the newest folder's time and the folders' digest, for the cursor."""
        newest = max((each["createdTime"] for each in self._folders.values()), default="")
        return newest, self.shape(newest)
