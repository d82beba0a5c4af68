"""SCIM's own media type and form of error."""

from fastapi import Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from journeyman.org.scim.resources import MESSAGES


class ScimResponse(JSONResponse):
    media_type = "application/scim+json"


class ScimError(BaseModel):
    schemas: list[str]
    status: str
    detail: str
    kind: str | None = Field(default=None, serialization_alias="scimType")


def scim_error(status: int, detail: str, kind: str | None = None) -> Response:
    body = ScimError(schemas=[f"{MESSAGES}:Error"], status=str(status), detail=detail, kind=kind)
    headers = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "2"}}.get(status)
    return ScimResponse(body.model_dump(by_alias=True, exclude_none=True), status, headers)
