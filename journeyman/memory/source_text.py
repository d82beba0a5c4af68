"""Gives the text of a source that memory works with: for a mail, without its quotes and signature."""

from journeyman.graph.records.memory import Source
from journeyman.mailbox.letter import Party
from journeyman.mailbox.reading.cleaning import clean


def own_words(source: Source) -> str:
    sender = Party(source.parties[0] if source.parties else "", source.author_name)
    sender = Party(source.claim.email, source.claim.name) if source.claim else sender
    return (clean(source.body, sender).text if source.is_mail else source.body).strip()
