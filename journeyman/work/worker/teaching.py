"""Parts what a colleague says is true from the words around it, in a correction or in a note."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from journeyman.graph.records.org import EVERYONE
from journeyman.inference.examples import examples_in
from journeyman.language.passages import Span, is_question, sentences
from journeyman.language.questions import own_words
from journeyman.language.terms import as_written
from journeyman.org.auth.actor_credential import ActorCredential
from journeyman.retry import retry_until_available
from journeyman.work.abilities.correcting import Wrong
from journeyman.work.abilities.remembering import Remember, Share
from journeyman.work.ability import Ability
from journeyman.work.messages import Brief
from journeyman.work.worker.recognising import COURTESY, MOST_SENTENCES, ORDER, QUESTION, REMARK, Classifying, Sentence

PARTS = Path(__file__).with_name("examples") / "teaching"
STATEMENT, COMPLAINT, FOR_EVERYONE = "statement", "complaint", "for_everyone"
SURE = 0.6
"""The score at which the start of a sentence is cut off, and at which a note is shared without asking."""
LONGEST = 4000

_BREAK = re.compile(r"\s*(?:[:;,](?!\d)|\s[-–—]\s|—)\s*(?:(?:that|dass|que)\s+)?|\s+(?:that|que)\s+")


class Taught(NamedTuple):
    statement: str
    """Empty where the message only complains."""
    lead_in: str = ""
    for_everyone: bool = False
    complains: bool = False


async def read(models: Classifying, credential: ActorCredential, brief: Brief) -> Taught:
    """Find what a message states, without the complaint or the request before it and the remarks after it."""
    text = own_words(brief.text, brief.worker_name, brief.asker_name)
    spans = sentences(text)
    judged = [
        *spans[:MOST_SENTENCES],
        *spans[-2:],
        *(span for each in (*spans[:3], *spans[-2:]) for span in _clauses(text, each)),
    ]
    words = [text[start:end][:600] for start, end in judged]
    rows = await retry_until_available(lambda: models.classify(credential.bearer, examples_in(PARTS), words))
    scores, left_out = dict(zip(judged, rows, strict=True)), []

    def is_around(span: Span, least: float = 0) -> bool:
        own = scores.get(span, {STATEMENT: 1})
        others = sum(own.values()) - own[STATEMENT]
        return others > own[STATEMENT] and others >= least

    start = len(text)
    for sentence in spans:
        clauses = _clauses(text, sentence)
        while len(clauses) > 1 and is_around(clauses[0], SURE):
            left_out.append(clauses.pop(0))
        is_cut = clauses[0][0] > sentence[0]
        if not (all(map(is_around, clauses)) and (is_cut or is_around(sentence))):
            start = clauses[0][0]
            break
        left_out += clauses if is_cut else [sentence]
    rest = [each for each in spans if each[1] > start]
    while len(rest) > 1 and (is_around(rest[-1], SURE) or is_question(text[slice(*rest[-1])])):
        left_out.append(rest.pop())
    closing = [each for each in _clauses(text, rest[-1]) if each[0] >= start] if rest else []
    if len(closing) > 1 and text[closing[-2][1]] in ",;" and is_around(closing[-1], SURE):
        left_out.append(closing.pop())
    said = text[start : closing[-1][1]] if closing else ""
    said = said[0].upper() + said[1:] if " " in said and said.split()[0].isalpha() and said[0].islower() else said
    is_shared, complains = (
        any(scores[each][label] >= SURE for each in left_out) for label in (FOR_EVERYONE, COMPLAINT)
    )
    return Taught("" if is_question(said) else said, text[:start], is_shared, complains)


async def correction_in(
    models: Classifying, credential: ActorCredential, brief: Brief, sentences: Sequence[Sentence]
) -> Wrong | None:
    """Take a message as the right answer if the worker has asked for that, or if it complains of the last one."""
    own = (Wrong.name(), Remember.name(), REMARK, COURTESY, ORDER)
    asks_more = any(
        each.sure and each.label not in own and (each.label != QUESTION or "?" in each.text) for each in sentences
    )
    is_a_reply = (
        brief.may_instruct and brief.introduced and not brief.delegated and not any(each.ability for each in sentences)
    )
    if asks_more or not (brief.awaits_the_answer or (is_a_reply and not brief.others_read)):
        return None
    taught = await read(models, credential, brief)
    is_meant = taught.statement and (brief.awaits_the_answer or taught.complains)
    return Wrong(comment=brief.text[:1000], right=taught.statement[:LONGEST]) if is_meant else None


async def completed(models: Classifying, credential: ActorCredential, brief: Brief, ability: Ability) -> Ability:
    """Fill in the right answer that a complaint gives, or whom a note is for."""
    if not (isinstance(ability, Wrong | Remember) and brief.may_instruct):
        return ability
    taught = await read(models, credential, brief)
    if isinstance(ability, Wrong):
        return ability.model_copy(update={"right": taught.statement[:LONGEST]})
    if not (taught.for_everyone and taught.statement):
        return ability
    if brief.others_read or not brief.has(Share.name()):  # there, "everyone" may be those on the message
        return Remember(text=taught.statement)
    named = as_written(brief.places, taught.lead_in)  # "for everyone in Ops" is for Ops
    return Remember(text=taught.statement, share_with=next(iter(named), EVERYONE))


def _clauses(text: str, sentence: Span) -> list[Span]:
    """Cut a sentence at its first few breaks."""
    start, end = sentence
    breaks = [each for each in _BREAK.finditer(text, start, end) if each.start() > start and each.end() < end][:3]
    return list(zip([start, *(each.end() for each in breaks)], [*(each.start() for each in breaks), end], strict=True))
