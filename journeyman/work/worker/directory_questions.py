"""Finds the questions that the directory may answer: whom each is about, and which detail it asks for."""

import re
from pathlib import Path

from journeyman.language.locale_files import any_of
from journeyman.language.questions import leans_back, own_subject, said_in
from journeyman.org.auth.actor_credential import ActorCredential
from journeyman.retry import retry_until_available
from journeyman.work.abilities.colleagues import LookUpPerson
from journeyman.work.messages import Brief
from journeyman.work.worker.recognising import LONGEST_SENTENCE, ORDER, QUESTION, SURE, Classifying, Sentence
from journeyman.work.worker.slots import examples_with_slots, filling

DETAILS = Path(__file__).parent / "examples" / "directory"
OTHER = "other"
OF_A_PERSON = ("number", "address", "title", "department", "manager", "reports")


async def among(
    models: Classifying, credential: ActorCredential, brief: Brief, sentences: list[Sentence]
) -> list[Sentence]:
    """Give such questions to the directory. One that it can't answer comes back as a question for memory."""
    asking = [each for each in sentences if _may_ask(each)]
    if not (asking and brief.may_instruct and brief.has(LookUpPerson.name())):
        return sentences
    texts = [each.text[:LONGEST_SENTENCE] for each in asking]
    rows = await retry_until_available(lambda: models.classify(credential.bearer, examples_with_slots(DETAILS), texts))
    earlier = said_in(brief.asked_before, brief.worker_name, brief.asker_name)
    before, found = next((each for each in reversed(earlier) if "?" in each), ""), {}
    for sentence, text, row in zip(asking, texts, rows, strict=True):
        detail = max(row, key=row.__getitem__)
        if (
            detail != OTHER
            and row[detail] >= SURE
            and (who := _who(text, detail, before, own_subject(brief.subject))) is not None
        ):
            found[sentence] = LookUpPerson.model_validate({"who": who[:120], "detail": detail})
        before = before if leans_back(text) else text
    return [
        Sentence(each.text, LookUpPerson.name(), ability=found[each]) if each in found else each for each in sentences
    ]


def _may_ask(sentence: Sentence) -> bool:
    return sentence.ability is None and (sentence.label in (QUESTION, ORDER) or not sentence.sure)


def _who(sentence: str, detail: str, before: str, subject: str) -> str | None:
    """Give the words for the person. They are empty for the asker, and None where nobody is spoken of."""
    if words := filling(sentence, DETAILS, {detail, "number", "address"} if detail != "holder" else [detail]):
        return words
    if detail != "holder" and re.search(rf"\b{any_of('mine')}", sentence):
        return ""
    if not leans_back(sentence):
        return None
    return filling(before, DETAILS, OF_A_PERSON) or (subject if 0 < len(subject.split()) <= 2 else None)
