"""Raw messages for tests, byte for byte."""

from pathlib import Path

CASES = Path(__file__).parent / "mail_cases"
"""Invented, model-labelled mails, each of a kind that breaks mail tools."""


def mail(*headers: str, body: str | bytes = "Hello.", sender: str = "Bo Lind <bo@acme.example>") -> bytes:
    head = "\r\n".join([*headers, f"From: {sender}", "", ""]).encode()
    return head + (body.encode() if isinstance(body, str) else body)


def multipart(subtype: str, *parts: str, boundary: str = "b") -> tuple[str, str]:
    """The Content-Type header and the body."""
    body = "".join(f"--{boundary}\r\n{part}\r\n" for part in parts) + f"--{boundary}--\r\n"
    return f'Content-Type: multipart/{subtype}; boundary="{boundary}"', body
