"""Whether two records are about the same thing. A wrong "replaces" hides a true record, so doubt gives None."""

import re
from typing import Literal

from journeyman.language.passages import flat
from journeyman.language.terms import terms
from journeyman.memory.extraction.forms import form
from journeyman.memory.extraction.frames import Frame, bare, gist
from journeyman.memory.extraction.notes import Claim
from journeyman.memory.extraction.prose import stands_alone
from journeyman.memory.extraction.replies import is_assent
from journeyman.memory.extraction.swaps import swaps
from journeyman.memory.extraction.topics import topic_of
from journeyman.memory.extraction.votes import OUTCOME, is_closing

Relation = Literal["replaces", "repeats"] | None

_WEAK_VERBS = frozenset(terms("buy use hold"))
_GENERIC = _WEAK_VERBS | set(
    terms("cost due date time meeting start end budget code number link version release sign plan run")
)
# Two of these can be true at once: a second supported version, a second day off, a second sale.
_ADDS_UP = form(
    r"""\b(?:also|too|another|as well|supports|depends?|includes?|contains?|accepts?|available|closed|away
      |holiday|leave|off|approved|hired
    |signed|solved|fixed \d|sold|shipped|paid|bought|ordered|sent|released|deprecated|merged|was|were
    |checksum|works? with)\b"""
)
_VARIANTS = frozenset(
    terms("staging production prod test dev north south east west internal external inbound outbound")
)
_ATTEMPT = form(r"\(?\b(?:take|attempt|round|try) #?\d+\)?")
_LOST = form(r"cancel|withdr|fail|not pass|n't pass|reject|defeat|call\w* off")


def relation(older: Claim, newer: Claim) -> Relation:
    kinds = {older.kind, newer.kind}
    if len(kinds) > 1 and kinds != {"decision", "fact"}:
        return None
    if _is_vote(older) or _is_vote(newer):
        return _between_votes(older, newer) if _is_vote(older) and _is_vote(newer) else None
    if _subjects_differ(older, newer) or not _comparable(older, newer):
        return None
    old, new = gist(older.quote), gist(newer.quote)
    if _same_talk(older, newer) and not (old.negated or new.negated) and swaps(bare(older.quote), bare(newer.quote)):
        return "replaces"
    if not _same_frame(old, new) or not (_is_specific(old, new) or _same_talk(older, newer)):
        return None
    if _same_values(old, new):
        if old.frame != new.frame and not old.values:  # "A needs B" has the words of "B needs A"
            return None
        return "repeats" if old.negated == new.negated else "replaces"
    if not new.changed and (_ADDS_UP.search(older.quote) or _ADDS_UP.search(newer.quote)):
        return None
    return "replaces" if not (old.negated or new.negated) and _gives_another_value(old, new) else None


def _comparable(older: Claim, newer: Claim) -> bool:
    """Whether the quotes say enough. The same "No." or "Will do" answers many things, and "I" is many people."""
    quotes = (flat(older.quote), flat(newer.quote))
    if older.kind == "commitment":
        mine = any(re.search(r"\b(?:I|we)\b", quote, re.I) or is_assent(quote) for quote in quotes)
        return not mine and older.thread == newer.thread
    if older.kind == "question" or any(is_assent(quote) or not stands_alone(quote) for quote in quotes):
        return _same_talk(older, newer) and set(terms(older.about)) == set(terms(newer.about))
    return True


def _same_talk(older: Claim, newer: Claim) -> bool:
    topic = terms(topic_of(older.subject))
    return older.thread == newer.thread or (len(topic) > 1 and topic == terms(topic_of(newer.subject)))


def _subjects_differ(older: Claim, newer: Claim) -> bool:
    """ "The door code is 4711" under "Dock 1" is no news about the same words under "Dock 2"."""
    old, new = (re.findall(r"\w+(?:\.\w+)*", topic_of(claim.subject)) for claim in (older, newer))
    quoted = set(terms(f"{older.quote} {newer.quote}"))
    own = [
        [word for word in one if (stems := set(terms(word))) and not stems & (quoted | set(terms(" ".join(other))))]
        for one, other in ((old, new), (new, old))
    ]
    if not all(own):
        return False
    twins = len(old) == len(new) > 1 and len(own[0]) == len(own[1]) == 1 and old[1:] == new[1:]
    return twins or all(
        any(_VARIANTS.intersection(terms(word)) or (word != words[0] and not word.islower()) for word in rest)
        for rest, words in zip(own, (old, new), strict=True)
    )


def _same_frame(old: Frame, new: Frame) -> bool:
    one, other = _words(old, new), _words(new, old)
    # "We are switching to Oakline for pallets" leaves the verb out.
    return bool(one) and (one == other or (new.changed and bool(other) and other < one <= other | _WEAK_VERBS))


def _words(one: Frame, other: Frame) -> set[str]:
    """A first word may be a name, which the other sentence can tell."""
    return set(one.frame) - {stem for value in other.values if value.sort == "name" for stem in terms(value.text)}


def _is_specific(old: Frame, new: Frame) -> bool:
    """ "The deadline is Friday" is about whatever its thread is about."""
    specific = set(old.frame) - _GENERIC
    return bool(specific) or any(not value.open for value in old.values) or bool(new.former & _texts(old))


def _texts(one: Frame) -> set[str]:
    return {value.text for value in one.values}


def _same_values(old: Frame, new: Frame) -> bool:
    shared = _texts(old) & _texts(new)
    for one, other in ((old, new), (new, old)):
        if any(value.text not in shared and terms(value.text) != list(other.frame[:1]) for value in one.values):
            return False
    ways = {(value.text, value.after) for value in (*old.values, *new.values)}
    if any({(text, "from"), (text, "to")} <= ways for text in shared) and not (old.changed or new.changed):
        return False
    return all(
        [value.text for value in old.values if value.sort == sort and value.text in shared]
        == [value.text for value in new.values if value.sort == sort and value.text in shared]
        for sort in ("number", "day")
    )


def _gives_another_value(old: Frame, new: Frame) -> bool:
    gone = [value for value in old.values if value.text not in _texts(new)]
    come = [value for value in new.values if value.text not in _texts(old)]
    if not gone or [value.sort for value in gone] != [value.sort for value in come]:
        return False
    if not all(value.open for value in (*gone, *come)) or (new.former and not new.former & _texts(old)):
        return False
    if new.changed and (len(gone) == 1 or all(value.sort != "name" for value in gone)):
        return True
    # In "opens at 9 on Saturday" or "costs 12 at Fenwick", the day or the name says when the number holds.
    sorts = {value.sort for value in gone}
    others = any(value.open and value.sort == "number" for value in old.values)
    return sorts == {"number"} or (len(gone) == 1 and not others)


def _is_vote(claim: Claim) -> bool:
    return claim.kind == "decision" and bool(OUTCOME.search(flat(claim.quote)) or is_closing(claim.subject))


def _between_votes(older: Claim, newer: Claim) -> Relation:
    """A vote's result rarely says what was voted on, so the subjects must agree to the letter."""
    old, new = (topic_of(claim.subject).casefold() for claim in (older, newer))
    motion = _ATTEMPT.sub("", old).split()
    if motion != _ATTEMPT.sub("", new).split() or (len(motion) < 2 and older.thread != newer.thread):
        return None
    outcomes = [found[0] if (found := OUTCOME.search(flat(claim.quote))) else "" for claim in (older, newer)]
    named = [set(terms(match[1])) for each in outcomes if (match := re.search(r" (?:on|to|for) (.*) \S+$", each))]
    if len(named) == 2 and named[0] != named[1]:
        return None
    lost = [
        bool(_LOST.search(outcome or claim.subject.removesuffix(topic_of(claim.subject))))
        for outcome, claim in zip(outcomes, (older, newer), strict=True)
    ]
    return "repeats" if old == new and lost[0] == lost[1] else "replaces"
