"""Reads an archive as an import would, without a server."""

from journeyman.mailbox.reading.archives import read_entries


def read_archive(path, progress=None):
    """Yield an archive's letters and failures, without what is left out."""
    return (each.item for each in read_entries(path, progress) if each.item and not each.left_out)
