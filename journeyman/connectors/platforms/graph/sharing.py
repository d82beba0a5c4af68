"""Works out who may read a drive item from its permissions."""

import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any

from journeyman import clock

_GROUP_CLAIM = re.compile(r"c:0[ot]\.c\|(?:federateddirectoryclaimprovider|tenant)\|([0-9a-f-]{36})(_o)?")
_SITE_DEFAULTS = {("3", "Owners"): "owners", ("5", "Members"): "members"}


def grantees(permissions: Iterable[Mapping[str, Any]], group: str, *, default_site_groups: bool) -> list[str]:
    """List who may read an item in `group`'s drive, for `GraphPeople.holders`. A link opens it only to those named."""
    return sorted(
        {
            grantee
            for each in permissions
            if {"read", "write", "owner"} & {*each.get("roles", ())} and not _has_ended(each)
            for identity in (each.get("grantedToV2"), *(each.get("grantedToIdentitiesV2") or ()))
            for grantee in _named_in(identity or {}, group, default_site_groups)
        }
    )


def _named_in(identity: Mapping[str, Any], group: str, default_site_groups: bool) -> Iterator[str]:
    login = (identity.get("siteUser") or {}).get("loginName") or ""
    if site_group := identity.get("siteGroup"):
        # Graph doesn't list a site group's members. Two start out holding the team's, but can be edited.
        default = _SITE_DEFAULTS.get((site_group["id"], site_group.get("displayName", "").rpartition(" ")[2]))
        yield f"{default}:{group}" if default and default_site_groups else f"site-group:{group}:{site_group['id']}"
    elif claim := _GROUP_CLAIM.fullmatch(login):  # only this tells a group's owners from the whole group
        yield f"{'owners' if claim[2] else 'members'}:{claim[1]}"
    elif id := (identity.get("group") or {}).get("id"):
        yield f"members:{id}"
    elif id := (identity.get("user") or {}).get("id"):
        yield f"user:{id}"
    elif login.startswith("i:0#.f|membership|"):
        yield f"user:{login.rpartition('|')[2]}"
    elif login and "@" not in login:  # such as "Everyone except external users"
        yield f"claim:{login}"


def _has_ended(permission: Mapping[str, Any]) -> bool:
    """Tell whether a permission has expired. The year 1 stands for no end."""
    end = permission.get("expirationDateTime") or "0001"
    return not end.startswith("0001") and datetime.fromisoformat(end) <= clock.real_now()
