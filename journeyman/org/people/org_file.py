"""What an org file may list."""

from typing import Any

from pydantic import ConfigDict, model_validator

from journeyman.graph.records.values import Domain, Email, Name, Value, Zone


class OrgFileEntry(Value):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _as_people_write_it(cls, fields: Any) -> Any:
        """Accept keys in any case, a key with nothing after it, and one value where a list is meant."""
        if not isinstance(fields, dict):
            return fields
        tidy = {str(key).strip().lower(): value for key, value in fields.items() if value not in (None, "")}
        lists = {name for name, field in cls.model_fields.items() if "tuple" in str(field.annotation)}
        return {key: [value] if key in lists and isinstance(value, str) else value for key, value in tidy.items()}


class PersonEntry(OrgFileEntry):
    email: Email
    name: Name | None = None
    aliases: tuple[Email, ...] | None = None
    mobile: Name | None = None
    title: Name | None = None
    department: Name | None = None
    manager: Email | None = None
    zone: Zone | None = None
    admin: bool | None = None
    makes_places: bool | None = None


class GroupEntry(OrgFileEntry):
    email: Email
    members: tuple[Email, ...]


class PlaceEntry(OrgFileEntry):
    name: Name
    leads: tuple[Email, ...] = ()
    members: tuple[Email, ...] = ()
    viewers: tuple[Email, ...] = ()


class ClientEntry(PlaceEntry):
    domains: tuple[Domain, ...] = ()
    aliases: tuple[Name, ...] | None = None


class ProjectEntry(PlaceEntry):
    client: Name | None = None
    teams: tuple[Name, ...] = ()
    aliases: tuple[Name, ...] | None = None


class OrgFile(OrgFileEntry):
    people: tuple[PersonEntry, ...] = ()
    groups: tuple[GroupEntry, ...] = ()
    clients: tuple[ClientEntry, ...] = ()
    teams: tuple[PlaceEntry, ...] = ()
    projects: tuple[ProjectEntry, ...] = ()
