"""A mail server for trials: SMTP and IMAP on loopback, which relays nothing. Start with `server.py`."""
