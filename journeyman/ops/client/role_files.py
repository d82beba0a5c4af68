"""A role's file, in YAML."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from journeyman.graph.records.roles import RoleSpec
from journeyman.ops.client import yaml_files
from journeyman.ops.client.text_files import read_text


def read(path: Path) -> RoleSpec:
    return parse(read_text(path), path)


def parse(text: str, path: Path = Path("The role")) -> RoleSpec:
    return yaml_files.checked(RoleSpec, text, path, "Give at least a `name` and a `purpose`.")


def written(role: Mapping[str, Any]) -> str:
    spec = RoleSpec.model_validate({name: role[name] for name in RoleSpec.model_fields})
    fields = spec.model_dump(mode="json", exclude_defaults=True)
    return yaml.dump(fields, Dumper=_InBlocks, sort_keys=False, allow_unicode=True, default_flow_style=None, width=120)


class _InBlocks(yaml.SafeDumper):
    """A dumper that writes a text of several lines as it reads, and indents lists as the manual does."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)
