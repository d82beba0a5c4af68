"""Takes secrets out of text, by their shapes and the words before them, so it can miss some. Start below."""

from collections.abc import Iterable

from journeyman.redacting import cues, shapes

REMOVED = "[secret removed]"


def without_secrets(text: str) -> str:
    """Blank out the secrets in a text. Doing it again changes nothing."""
    return _blanked(text, [*shapes.spans(text), *cues.spans(text)])


def without_keys(text: str) -> str:
    """Blank out only keys of a known shape, for a program's output, where a `token` may only lead to the next page."""
    return _blanked(text, shapes.spans(text))


def _blanked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    kept, at = [], 0
    for start, end in sorted(spans):
        if start >= at:
            kept += [text[at:start], REMOVED]
        at = max(at, end)
    return "".join(kept) + text[at:]
