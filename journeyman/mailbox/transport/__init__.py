"""The IMAP and SMTP clients, which move bytes and never interpret them. Start with `imap.py` and `smtp.py`."""
