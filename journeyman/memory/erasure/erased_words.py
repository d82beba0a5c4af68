"""Cutting erased text out of other sources, stored or new, however it is wrapped or marked.

A quote or a forward loses each erased sentence. A document or an author's own words are cut only where they hold all
of an erased source, since documents share sentences, and a corrected one may be imported again.
"""

import re
import unicodedata
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from journeyman.graph.ids import stable_id
from journeyman.graph.records.erasure import ErasedSentence
from journeyman.graph.records.memory import Source
from journeyman.graph.records.org import ORG
from journeyman.graph.records.spaces import Space, Thread
from journeyman.graph.store import OneOf, Transaction
from journeyman.language.passages import sentences
from journeyman.mailbox.reading.cleaning import clean
from journeyman.memory.erasure import forgetting
from journeyman.memory.source_text import own_words
from journeyman.org import legal_holds

CUT = "[erased]"
TELLING = 5
"""Fewer words than this may be anyone's."""
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"[^\W_{_UNSPACED}]"
# Typesetting breaks a word with a hyphen or an unseen mark, and some systems store an accent apart from its letter.
_BREAK = re.compile("-[\\s>]*+|[\u00ad\u200b-\u200d\u2060]++")
_WORD = re.compile(rf"[{_UNSPACED}]|{_LETTER}(?:(?:{_BREAK.pattern})?{_LETTER}|[\u0300-\u036f])*+")
_GOES_ON = re.compile(r" ?\w")

Lookup = Callable[[Collection[str]], Iterable[ErasedSentence]]


class _Match(NamedTuple):
    sentence: ErasedSentence
    start: int
    end: int
    own: bool
    """It is neither quoted nor forwarded."""


def without(tx: Transaction, space: str, text: str) -> str | None:
    """Cut erased sentences from an incoming text. Return None if it has nothing else."""
    return _cut(text, _barred(tx, space, text))


def subject_without(tx: Transaction, space: str, subject: str, *, body_was_cut: bool) -> str:
    return _cut_subject(subject, _barred(tx, space, subject), body_was_cut)


def _barred(tx: Transaction, space: str, text: str) -> list[_Match]:
    if not tx.find(ErasedSentence, limit=1):
        return []
    return _matches(space, text, lambda anchors: tx.find(ErasedSentence, anchor=OneOf(anchors)))


def _cut_subject(subject: str, matches: list[_Match], body_was_cut: bool) -> str:
    """The title of a copy is cut as a quote is. Any other must hold all of an erased source."""
    cut = _cut(subject, [each._replace(own=not body_was_cut) for each in matches])
    return CUT if cut is None else cut


def erase(tx: Transaction, erased: Collection[Source], by: str, *, everywhere: bool) -> Counter[str]:
    """Bar the sentences of sources that have just been erased, and cut them from those that are stored."""
    originals = {each.id: each for each in erased if _is_written(tx, each)}
    wanted = {each.id: each for source in originals.values() for each in _sentences(source, everywhere)}
    by_anchor = defaultdict(list)
    for sentence in wanted.values():
        by_anchor[sentence.anchor].append(sentence)

    def lookup(anchors: Collection[str]) -> Iterator[ErasedSentence]:
        return (wanted[each.id] for at in anchors for each in by_anchor.get(at, ()) if each.id in wanted)

    holders = []
    for source in (
        forgetting.stored(tx, None if everywhere else {each.space for each in originals.values()}) if wanted else ()
    ):
        if not _is_written(tx, source):
            continue
        if (matches := _in_body(source, lookup)) or _matches(source.space, source.subject, lookup):
            holders.append(source.id)
            for each in matches:
                if each.own and _said_it_first(source, originals[each.sentence.source], each):
                    wanted.pop(each.sentence.id, None)
    among = Counter(each.source for each in wanted.values())
    wanted.update({id: each.but(among=among[each.source]) for id, each in wanted.items()})
    tx.put_many([wanted[id] for id in wanted.keys() - tx.get_many(ErasedSentence, wanted).keys()])
    removed: Counter[str] = Counter()
    for id in holders:
        if holder := tx.get(Source, id):
            body = _cut(holder.body, _in_body(holder, lookup))
            subject = _cut_subject(holder.subject, _matches(holder.space, holder.subject, lookup), body != holder.body)
            removed += _store(tx, holder, subject, body, by)
    return removed


def _in_body(source: Source, lookup: Lookup) -> list[_Match]:
    return [each._replace(own=each.own and not source.quoted) for each in _matches(source.space, source.body, lookup)]


def _store(tx: Transaction, source: Source, subject: str, body: str | None, by: str) -> Counter[str]:
    if (subject, body) == (source.subject, source.body):
        return Counter()
    if body is None and not tx.find(Source, attached_to=source.id, limit=1):
        return forgetting.forget(tx, [source.id], by)
    after = source.but(subject=subject, body=CUT if body is None else body)
    if (thread := tx.need(Thread, source.thread)).subject == source.subject != subject:
        tx.put(thread.but(subject=subject))
    if subject == source.subject and own_words(after) == source.text:  # nothing was made from a reply's quote
        legal_holds.seal(tx, source)
        tx.put(after)
    else:
        forgetting.rewrite(tx, source, after)
    return Counter(quotes=1)


def _is_written(tx: Transaction, source: Source) -> bool:
    """Tell whether a source is no app's note. Those come in a copy that also holds notes that stay."""
    return not source.kept_as and tx.need(Space, source.space).kind != "journal"


def _said_it_first(source: Source, erased: Source, match: _Match) -> bool:
    """Tell whether a source is the original of erased words. Erasing a forward or a later copy leaves that."""
    if source.attached_to:
        return False
    words = _joined(source.body[match.start : match.end])
    return (
        erased.is_quoted
        or source.time < erased.time
        or (erased.is_mail and words not in _joined(clean(erased.body).own))
    )


def _sentences(source: Source, everywhere: bool) -> Iterator[ErasedSentence]:
    text, pieces = own_words(source), list[list[str]]()
    for words in (_words(text[start:end]) for start, end in sentences(text)):
        if pieces and min(len(words), len(pieces[-1])) < 2:  # one word has no anchor
            pieces[-1] += words
        else:
            pieces.append(words)
    for words in (each for each in pieces if len(each) > 1):
        digest = stable_id("dg", words)
        yield ErasedSentence(
            id=stable_id("es", source.id, digest),
            scope=ORG if everywhere else source.space,
            anchor=_anchor(*words[:2]),
            length=len(words),
            digest=digest,
            source=source.id,
            among=0,
        )


def _matches(space: str, text: str, lookup: Lookup) -> list[_Match]:
    words = _words(text)
    anchors = list(map(_anchor, words, words[1:]))
    known: defaultdict[str, defaultdict[int, list[ErasedSentence]]] = defaultdict(lambda: defaultdict(list))
    for each in lookup(set(anchors)):
        if each.scope in (space, ORG):
            known[each.anchor][each.length].append(each)
    found = [
        (at, each)
        for at, anchor in enumerate(anchors if known else ())
        for length, alike in known.get(anchor, {}).items()
        for digest in [stable_id("dg", words[at : at + length])]
        for each in alike
        if each.digest == digest
    ]
    if not found:
        return []
    spans, own = [word.span() for word in _WORD.finditer(text)], _joined(clean(text).own)
    matches = []
    for at, each in found:
        start, end = spans[at][0], spans[at + each.length - 1][1]
        # A few words count only as a sentence of their own.
        if each.length >= TELLING or not (
            text[max(start - 2, 0) : start].strip(" ").isalnum() or _GOES_ON.match(text, end)
        ):
            matches.append(_Match(each, start, end, _joined(text[start:end]) in own))
    return matches


def _cut(text: str, matches: list[_Match]) -> str | None:
    by_source = defaultdict(list)
    for each in matches:
        by_source[each.sentence.source].append(each)
    spans = []
    for found in by_source.values():
        lengths = {each.sentence.id: each.sentence.length for each in found}
        whole = len(lengths) >= found[0].sentence.among
        quoted = [each for each in found if not each.own]
        if whole and sum(lengths.values()) >= TELLING:
            spans += [(each.start, each.end) for each in found]
        elif whole or any(each.sentence.length >= TELLING for each in quoted):
            spans += [(each.start, each.end) for each in quoted]
    if not spans:
        return text
    kept, at = list[str](), 0
    for start, end in sorted(spans):
        if not kept or _WORD.search(text, at, max(start, at)):
            kept.append(text[at:start])
        at = max(at, end)
    kept.append(text[at:])
    return CUT.join(kept) if any(map(_WORD.search, kept)) else None


def _words(text: str) -> list[str]:
    return [unicodedata.normalize("NFC", _BREAK.sub("", word)).casefold() for word in _WORD.findall(text)]


def _joined(text: str) -> str:
    return f" {' '.join(_words(text))} "


def _anchor(first: str, second: str) -> str:
    """Hash two words into a key that is too short to give either away."""
    return f"{zlib.crc32(f'{first} {second}'.encode()) >> 12:x}"
