"""Tells what each sentence of a message asks for: one of the abilities, an answer, something else, or nothing."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple, Protocol

from pydantic import ValidationError

from journeyman.inference.examples import Examples
from journeyman.language.locale_files import any_of
from journeyman.language.passages import flat, is_question
from journeyman.language.questions import own_subject, own_words, said_in
from journeyman.language.terms import as_written, terms
from journeyman.language.times.deadlines import deadline_in
from journeyman.language.typos import is_typo
from journeyman.org.auth.actor_credential import ActorCredential
from journeyman.org.auth.credentials import Bearer
from journeyman.retry import retry_until_available
from journeyman.work.ability import Ability, ability_examples, every_ability
from journeyman.work.messages import Brief
from journeyman.work.worker import openings
from journeyman.work.worker.hints import ANY_PLACE, has_the_form_of_a_question, opens_a_question, with_hints
from journeyman.work.worker.openings import ASK_PEOPLE, PASS_MESSAGE, TRACK

MOST_SENTENCES, LONGEST_SENTENCE, MOST_REQUESTS = 40, 600, 5
LIKELY, SURE, CLEAR_MARGIN = 0.33, 0.45, 0.15
"""The score at which a label counts, and the score and lead over the next at which a worker acts without asking."""
KEYWORDS = 6
"""The most words of a question that has neither a question word nor a question mark."""
OFTEN = 8
"""How often the examples must have a word for a typo to be read as it."""
QUESTION, ORDER, REMARK, COURTESY = "question", "order", "remark", "courtesy"
"""The labels that are no ability."""

_QUOTATION = re.compile(r'["“„«]\s*(?:[^\s"“”„«»]+\s+){3,}[^"“”„«»]*["”“»]?')
_QUESTION_WORD = re.compile(rf"\b{any_of('question')}")
_POLITE = re.compile(
    r"^(?:(?:and|also|ok|so|now|please|pls|kindly|just|(?:can|could|would|will) (?:you|u))\b[\s,]*)+", re.I
)
_TRAILING = re.compile(rf"(?:[\s,]+(?:{any_of('please')}|thank you))*[\s.!?]*$", re.IGNORECASE)


class Classifying(Protocol):
    async def classify(
        self, worker: Bearer, examples: Examples, sentences: Sequence[str]
    ) -> list[dict[str, float]]: ...


class Sentence(NamedTuple):
    text: str
    label: str
    """An ability's name, or one of the four other labels."""
    sure: bool = True
    ability: Ability | None = None
    """Set where the sentence is that ability's own phrase."""
    otherwise: "Sentence | None" = None
    """What it is taken for if that ability turns it down."""


@cache
def request_examples() -> Examples:
    return Examples(ability_examples())


async def recognise(models: Classifying, credential: ActorCredential, brief: Brief) -> list[Sentence]:
    """Label each sentence. The subject stands in where the text asks for nothing."""
    said = said_in(brief.text, brief.worker_name, brief.asker_name)[:MOST_SENTENCES]
    subject = said_in("" if brief.follows_up else own_subject(brief.subject), brief.worker_name, brief.asker_name)[:1]
    phrased = {each: _by_phrase(each, _besides(brief, each), brief.worker_name) for each in (*said, *subject)}
    for sentence in said or subject:
        if (ability := phrased[sentence]) and ability.takes_the_rest:
            return [Sentence(sentence, ability.name(), ability=ability)]
    halves = {each: _halves(each) for each in said}
    whole = " ".join(said)
    texts = [_as_judged(text, brief) for each in (*said, *subject, whole) for text in (each, *halves.get(each, ()))]
    texts += [_as_judged(lead_in, brief) for each in said if (lead_in := openings.lead_in(each))]
    rows = await retry_until_available(lambda: models.classify(credential.bearer, request_examples(), texts))
    scores = dict(zip(texts, rows, strict=True))
    opened = await _by_opening(models, credential, said) if brief.may_instruct else {}

    def labelled(text: str) -> Sentence:
        judged = _best(text, scores[_as_judged(text, brief)], brief)
        if (lead_in := openings.lead_in(text)) and _as_judged(lead_in, brief) in scores:
            led = _best(lead_in, scores[_as_judged(lead_in, brief)], brief)
            judged = led._replace(text=text) if led.sure and led.label in (TRACK, ASK_PEOPLE, PASS_MESSAGE) else judged
        if (label := opened.get(text)) and not (
            judged.sure and judged.label in (TRACK, "remind", "chase", "invite", "weekly_digest")
        ):
            judged = Sentence(text, label)
        if ability := phrased.get(text):
            # "Ask Bo" reads like "Ask Pip", and only the gate knows who is a worker.
            is_asking = ability.name() == "ask_worker" and brief.may_instruct and brief.has(ASK_PEOPLE)
            other = judged if judged.sure and judged.label == "chase" else Sentence(text, ASK_PEOPLE)
            return Sentence(text, ability.name(), ability=ability, otherwise=other if is_asking else None)
        return judged

    found = []
    for sentence in said:
        both = [labelled(each) for each in halves[sentence]]
        are_two = (
            both and not phrased.get(sentence) and both[0].sure and all(each.label in every_ability() for each in both)
        )
        found += both if are_two and both[0].label != both[1].label else [labelled(sentence)]
    if tracking := _with_a_list(found, brief):
        return tracking
    found = _in_the_light_of_the_rest(found, labelled(whole) if len(said) > 1 else None)
    if any(each.label == QUESTION and _asks_by_itself(each) for each in map(labelled, subject)):
        found = [each._replace(label=REMARK) if _only_may_ask(each) else each for each in found]
    if any(each.label not in (REMARK, COURTESY) for each in found):
        return [part for each in found for part in _listed(each)]
    if any(each.label == COURTESY and labelled(each.text).label == "help" for each in found):
        return [each._replace(label=QUESTION) if each.label == REMARK else each for each in found]
    # Above a text, a subject may be no more than a heading.
    heading = [each for each in map(labelled, subject) if not said or _asks_by_itself(each)]
    return [*heading, *found]


async def _by_opening(models: Classifying, credential: ActorCredential, said: list[str]) -> dict[str, str | None]:
    starts = {each: start for each in said if (start := openings.opening_of(each)) and not opens_a_question(each)}
    if not starts:
        return {}
    texts, examples = list(starts.values()), openings.opening_examples()
    rows = await retry_until_available(lambda: models.classify(credential.bearer, examples, texts))
    return dict(zip(starts, map(openings.decided_by, rows), strict=True))


def _as_judged(sentence: str, brief: Brief) -> str:
    """Remove what would mislead the classifier: longer quotations, the meaning of a place's name, and typos."""
    text = _QUOTATION.sub("“…”", sentence[:LONGEST_SENTENCE])
    for written in as_written(brief.places, text).values():
        text = text.replace(written, ANY_PLACE)
    return re.sub(r"[^\W\d_]{5,24}", lambda word: _meant(word[0]), text)


@lru_cache(4096)
def _meant(word: str) -> str:
    """Give the word of the examples that this one is a typo for, or else the word itself."""
    known = _example_words()
    likely = (each for each in _frequent_words() if is_typo(word.lower(), each))
    return word if known[word.lower()] > 2 else next(likely, word)


@cache
def _frequent_words() -> list[str]:
    return [each for each, count in _example_words().items() if count >= OFTEN]


@cache
def _example_words() -> Counter[str]:
    sentences = " ".join(each for some in request_examples().by_label.values() for each in some)
    return Counter(re.findall(r"[^\W\d_]{5,24}", sentences.lower()))


def _best(text: str, scores: dict[str, float], brief: Brief) -> Sentence:
    """Pick a label, by the classifier's scores and the form of the sentence."""
    judged = _as_judged(text, brief)
    scores, asks = with_hints(scores, judged, brief), has_the_form_of_a_question(judged)
    (top, label), (second, _) = sorted(((score, label) for label, score in scores.items()), reverse=True)[:2]
    is_wordy = (
        not (asks or _QUESTION_WORD.search(judged))
        and len(judged.split()) > KEYWORDS
        and scores[REMARK] > top - CLEAR_MARGIN
    )
    if not is_wordy and (label == QUESTION or (label in (REMARK, COURTESY) and scores[QUESTION] >= LIKELY)):
        return Sentence(text, QUESTION, sure=top >= SURE and label == QUESTION)
    if top < LIKELY or label in (REMARK, QUESTION):
        return Sentence(text, QUESTION if asks else ORDER if label == ORDER else REMARK, sure=False)
    return Sentence(text, label, sure=top >= SURE and top - second >= CLEAR_MARGIN)


def _in_the_light_of_the_rest(found: list[Sentence], whole: Sentence | None) -> list[Sentence]:
    """Settle the doubtful sentences: beside a clear request they are its background, and together they may make one."""
    # Beside other words, a bare "Help!" is a cry and no command.
    found = [
        Sentence(each.text, COURTESY) if each.label == "help" and len(found) > 1 and len(terms(each.text)) < 2 else each
        for each in found
    ]
    asking = [each for each in found if each.label not in (REMARK, COURTESY)]
    if any(each.sure for each in asking):
        return [
            each if each.sure or each not in asking or is_question(each.text) else each._replace(label=REMARK)
            for each in found
        ]
    is_asked = any(each.label == QUESTION and is_question(each.text) for each in found)
    if whole and not is_asked and whole.sure and whole.label in every_ability() and whole.label != "help":
        last = next((each for each in reversed(found) if each.label == whole.label), whole)
        return [last._replace(sure=True)]
    return found


def _with_a_list(found: list[Sentence], brief: Brief) -> list[Sentence]:
    """Give the requests of a message that has actions to track. Its list holds none, however its lines read."""
    items = [
        flat(line[mark.end() :])
        for line in brief.text.splitlines()
        if (mark := re.match(r"\s*(?:[-*•|]|\d\d?[.)]) ", line))
    ]
    outside = [
        each
        for each in found
        if not any(item in each.text or each.text in item for item in items) or each.label == TRACK
    ]
    asked = max((each for each in outside if each.label == TRACK), key=lambda each: each.sure, default=None)
    others = [
        each
        for each in outside
        if each.sure
        and (
            each.label in ("remind", "weekly_digest", "status_report")
            or (each.label == QUESTION and opens_a_question(each.text))
        )
    ]
    if asked and (asked.sure or len(items) > 1):
        return [asked._replace(sure=True), *others]
    # A list with dates, and no word of what to do with it, is offered for tracking.
    dated = [
        each for each in items if deadline_in(each, brief.written.date(), brief.language) and not is_question(each)
    ]
    asks = any(each.sure and each.label in every_ability() for each in found) or others
    if brief.may_instruct and len(dated) > 1 and 2 * len(dated) > len(items) and not asks:
        return [Sentence(found[0].text if found[0] in outside else "", TRACK, sure=False)]
    return []


def _only_may_ask(sentence: Sentence) -> bool:
    return sentence.label == QUESTION and not (sentence.sure or has_the_form_of_a_question(sentence.text))


def _asks_by_itself(subject: Sentence) -> bool:
    if kind := every_ability().get(subject.label):
        return subject.sure and kind.effect == "looks" and len(subject.text.split()) > 2
    return subject.label == QUESTION and has_the_form_of_a_question(subject.text)


def _listed(sentence: Sentence) -> list[Sentence]:
    """Make a question of each thing in a list after a colon, as in "Two things: the gate code, and who has the van"."""
    items = re.split(rf",? {any_of('continuing')} |, ", sentence.text.partition(": ")[2].rstrip("?. "))
    is_a_list = sentence.label == QUESTION and len(items) > 1 and all(len(terms(each)) > 1 for each in items)
    return (
        [sentence._replace(text=f"{each}?") for each in items] if is_a_list and "?" not in sentence.text else [sentence]
    )


def _halves(sentence: str) -> list[str]:
    """Cut a sentence where a second request could begin."""
    halves = re.split(rf", and | and (?=\w+ me\b|{any_of('question')})", sentence, maxsplit=1)
    return halves if len(halves) == 2 and all(halves) else []


def _besides(brief: Brief, sentence: str) -> str:
    """Give the rest of the message, with its line breaks."""
    text = own_words(brief.text, brief.worker_name, brief.asker_name)
    return "\n\n".join(
        filter(None, map(str.strip, re.split(r"\s+".join(map(re.escape, sentence.split())), text, maxsplit=1)))
    )


def _by_phrase(sentence: str, rest: str, worker: str) -> Ability | None:
    named = re.sub(rf"^@?{re.escape(worker)}\b[\s,:]*", "", flat(sentence).replace("’", "'"), flags=re.IGNORECASE)
    bare = _TRAILING.sub("", _POLITE.sub("", named))
    for kind in every_ability().values():
        try:
            if ability := kind.heard(bare, rest):
                return ability
        except ValidationError:  # such as a name that is too long to be one, so the sentence is something else
            continue
    return None
