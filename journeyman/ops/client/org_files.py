"""An org file, in YAML or JSON."""

from pathlib import Path

from journeyman.ops.client import yaml_files
from journeyman.ops.client.text_files import read_text
from journeyman.org.people.org_file import OrgFile


def read_org_file(path: Path) -> OrgFile:
    return yaml_files.checked(OrgFile, read_text(path), path, "List `people`, `clients`, `teams` or `projects`.")
