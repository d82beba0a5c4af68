"""Takes news of actions out of a message, before the rest of it is answered."""

import re

from journeyman.language.locale_files import any_of
from journeyman.language.passages import is_question
from journeyman.language.questions import own_words, said_in
from journeyman.language.times.deadlines import deadline_in
from journeyman.work.abilities.tracking import Track
from journeyman.work.abilities.updating import UpdateAction
from journeyman.work.ability import Reading, Said, ability_for, every_ability
from journeyman.work.actions import finding, progress
from journeyman.work.worker.ability_client import AbilityClient
from journeyman.work.worker.recognising import COURTESY, MOST_REQUESTS, MOST_SENTENCES, REMARK, Sentence

SHORT = 8
"""The most words of a reply that only gives what was asked for."""


async def take(
    abilities: AbilityClient, reading: Reading, sentences: list[Sentence]
) -> tuple[list[Said], list[Sentence]]:
    """Change the actions that the sender tells of. Return what that said, and the sentences that are left."""
    brief = reading.brief
    if not brief.has_actions or any(each.label == Track.name() and each.sure for each in sentences):
        return [], sentences
    may_complete = not any(_asks_for_another(each) and len(each.text.split()) > SHORT // 2 for each in sentences)
    if (
        may_complete
        and (whole := await _completed(reading))
        and (said := await abilities.use(brief, "asker", whole.call()))
    ):
        return [said], []
    # "Done, thanks" and "Will do" pass for courtesies, and so aren't among the sentences.
    labels = {each.text: each for each in sentences} or {brief.text: Sentence(brief.text, COURTESY)}
    found = await progress.news_in(reading, [text for text, each in labels.items() if not each.ability])
    found = [each for each in found if each.sure or each.reopens or not _asks_for_another(labels[each.sentence])][
        :MOST_REQUESTS
    ]
    found = [each for each in found if not (brief.others_read and each.change.get("only_asks"))]
    told = {each.sentence for each in found}
    beside = " ".join(text for text, each in labels.items() if text in told or each.label == REMARK)
    done: list[Said] = []
    for news in found:
        in_passing = labels[news.sentence].label != UpdateAction.name()
        client = next((each.carries for each in done if each.carries), None)
        if said := await abilities.use(
            brief, "asker", UpdateAction.of(news, beside, in_passing=in_passing).call(), client=client
        ):
            heading, _, lines = said.text.partition("\n\n")
            is_said = any(each.text.startswith(heading) for each in done)
            done += [said.model_copy(update={"text": lines}) if is_said else said] * (said not in done)
            sentences = [each for each in sentences if each.text != news.sentence]
    if done:  # beside such news, a statement gives its reasons
        sentences = [
            e for e in sentences if _asks_for_another(e) or (e.sure and is_question(e.text) and e.label != COURTESY)
        ]
    return done, sentences


async def overhear(abilities: AbilityClient, reading: Reading) -> list[Said]:
    """Read a message that the worker was only copied on. It speaks only if it has changed an action of the sender's."""
    brief, (names, texts, _) = reading.brief, await reading.surroundings()
    said = said_in(brief.text, brief.worker_name, brief.asker_name)[:MOST_SENTENCES]
    done, _ = await take(abilities, reading, [Sentence(each, REMARK) for each in said])
    if brief.in_tracked_thread and not done and (found := await finding.actions_in(reading, texts[:1], names)):
        await abilities.use(brief, "asker", Track.of(found).call())
    return [each for each in done if each.outcome == "done"]


async def _completed(reading: Reading) -> UpdateAction | None:
    """Take a short reply to "Which action?", "Which day?" or "Which colleague?" as the part that was missing."""
    brief = reading.brief
    words = own_words(brief.text, brief.worker_name, brief.asker_name)
    asked = ability_for(brief.offer) if brief.offer else None
    if not (isinstance(asked, UpdateAction) and asked.lacks and 0 < len(words.split()) <= SHORT):
        return None
    missing: dict[str, object] = {}
    if asked.lacks != "action":
        deadline = deadline_in(words, brief.written.date(), brief.language)
        named = progress.others_in(words, (await reading.surroundings()).names, brief.asker_name)
        missing = {"due": deadline.day} if deadline and deadline.day else {}
        missing |= {"owner": named[0]} if len(named) == 1 and asked.lacks == "name" else {}
    elif not (
        is_question(words) or any(each.sure and each.is_whole for each in await progress.news_in(reading, [words]))
    ):
        missing = {"which": words, "topic": re.sub(rf"\b{any_of('both')}.*", "", words), "beside": words}
    return asked.model_copy(update=missing | {"lacks": None, "sure": True}) if missing else None


def _asks_for_another(sentence: Sentence) -> bool:
    return sentence.sure and sentence.label in every_ability() and sentence.label != UpdateAction.name()
