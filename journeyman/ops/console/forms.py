"""What was typed into a form."""

from dataclasses import dataclass
from typing import TypeVar

from pydantic import BaseModel, ValidationError
from starlette.datastructures import FormData, UploadFile

from journeyman.outcomes import Refused, bad_input

M = TypeVar("M", bound=BaseModel)


class Typed:
    """A form's fields. One that was left empty counts as left out."""

    def __init__(self, data: FormData | None = None) -> None:
        self._data = data or FormData()

    def all(self, name: str) -> list[str]:
        values = (each.replace("\r\n", "\n").strip() for each in self._data.getlist(name) if isinstance(each, str))
        return [value for value in values if value]

    def get(self, name: str) -> str | None:
        return next(iter(self.all(name)), None)

    def files(self, name: str) -> list[UploadFile]:
        return [each for each in self._data.getlist(name) if isinstance(each, UploadFile) and each.filename]

    def listed(self, name: str) -> list[str]:
        """Split a field into the addresses or domains in it, which have commas or spaces between them."""
        return (self.get(name) or "").replace(",", " ").replace(";", " ").split()

    def need(self, name: str) -> str:
        if value := self.get(name):
            return value
        raise Refused("bad-input", f"The {name.replace('_', ' ')} is missing.", "Fill it in.")

    def into(self, shape: type[M], **settled: object) -> M:
        """Build a model from the form's fields of the same names, and from the values given here."""
        typed = {
            name: self.all(name) if str(field.annotation).startswith(("list", "tuple")) else self.get(name)
            for name, field in shape.model_fields.items()
            if self.all(name)
        }
        try:
            return shape.model_validate(typed | settled)
        except ValidationError as error:
            raise bad_input(error.errors(), "the form") from error


@dataclass(frozen=True)
class Mistake:
    """A form that didn't go through, for its page to show again."""

    action: str
    typed: Typed
    words: str
    status: int


def local_path(path: str | None) -> str:
    """Return a path to send the browser to, or the home page if it could lead to another site."""
    safe = path and path.isascii() and path.isprintable() and path.startswith("/") and path[1:2] not in ("/", "\\")
    return path if path and safe else "/"
