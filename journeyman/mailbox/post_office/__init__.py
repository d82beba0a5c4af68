"""A mail server for trials: SMTP and IMAP on loopback, which relays nothing. Start with `server.py`."""

from journeyman.mailbox.post_office.delivery_headers import TRUST
from journeyman.mailbox.post_office.server import PostOffice

__all__ = ["TRUST", "PostOffice"]
