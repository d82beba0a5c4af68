"""A worker at its desk: it takes requests from the gate, and hands back drafts."""

import logging
from typing import TYPE_CHECKING

from journeyman.inference.chat import ModelDown
from journeyman.language.passages import flat
from journeyman.language.questions import (
    LONGEST_QUESTION,
    MOST_QUESTIONS,
    addressed_part,
    choice_in,
    only_asks,
    own_subject,
    questions_in,
    said_in,
    without_urging,
    yes_or_no,
)
from journeyman.language.sentence_kinds import is_news, is_prose, kind_of, orders_in
from journeyman.memory.metering import MeteredChat
from journeyman.org.auth.actor_credential import ActorCredential
from journeyman.outcomes import Refused
from journeyman.retry import retry_until_available
from journeyman.work.abilities.experts import FindSomeone
from journeyman.work.abilities.remembering import Remember
from journeyman.work.ability import Ability, Said
from journeyman.work.messages import Brief, Draft
from journeyman.work.worker import reply_text
from journeyman.work.worker.ability_client import AbilityClient, PutAside, as_words
from journeyman.work.worker.guessing import Comparer, guess
from journeyman.work.worker.lookup import Lookup
from journeyman.work.worker.reply_text import Answers
from journeyman.work.worker.understanding import understand

if TYPE_CHECKING:  # a worker's process stays small by not loading the gate's own code
    from journeyman.work.gate.interfaces.workers import WorkerGate

log = logging.getLogger(__name__)
QUOTED_ONLY = "So I have fallen back to quoting what is written down, and have done only what I say here."
NO_OFFER = "I have no open offer here for you to answer. Reply to the message that made it, or ask me again."
SHALL_I_REMEMBER = "Shall I remember it? Reply “yes”, and I'll keep it for you alone."
ONLY_THAT = "If you asked for anything else, I haven't done it."
OTHER_CLIENT = "I have left out a part that is about another client. Ask for it in a new thread."


class WorkerLoop:
    def __init__(
        self, card: ActorCredential, gate: "WorkerGate", models: Comparer, chat: MeteredChat | None = None
    ) -> None:
        self._models = models
        self._card = card
        self._gate = gate
        self._chat = chat
        self._hands = AbilityClient(card, gate)
        self._lookup = Lookup(card, gate, chat)
        self._giving_way = False

    def give_way(self) -> None:
        """Another worker needs this one's place, so the request in hand is its last for now."""
        self._giving_way = True

    async def run(self, idle: float) -> None:
        """Returns once there has been nothing to do for `idle` seconds."""
        while brief := await retry_until_available(lambda: self._gate.claim_request(self._card.bearer, idle)):
            try:
                await self.hand_in(brief, await self.draft(brief))
            except PutAside:
                log.info("Request %s waits for someone else.", brief.lease.work)
            except Refused as refusal:
                if refusal.rule != "stale-lease":
                    raise
                log.info("Request %s was finished or claimed again.", brief.lease.work)
            if self._giving_way:
                return

    async def draft(self, brief: Brief) -> list[Draft]:
        if brief.carries_on or (brief.offer and yes_or_no(brief.text, brief.worker_name) is not None):
            said = await self._hands.follow_up(brief)
            return reply_text.drafts(brief, [], [], [said] if said else [])
        if (choice := brief.open_choice) and (
            chosen := choice_in(brief.text, {c.name: c.id for c in choice.clients}, brief.worker_name, brief.asker_name)
        ):  # a message that only names a client on offer settles the question that was left open
            as_first_asked = brief._replace(text=brief.asked_before, asked_before="")
            return await self._answer(as_first_asked, [choice.question], chosen, [])
        if brief.may_instruct and not brief.others_read and yes_or_no(brief.text, brief.worker_name):
            return reply_text.drafts(brief, [], [], [Said(text=NO_OFFER)])
        if brief.others_read:
            brief = brief._replace(text=addressed_part(brief.text, brief.worker_name))
        requests, rest = understand(_own_words(brief), brief.worker_name, brief.asker_name)
        if not (requests or brief.follows_up or "?" in brief.text or orders_in(brief.text)) and brief.may_instruct:
            requests = _requests_in_subject(brief)
        done: list[Said] = []
        used: set[str] = set()
        for ability, sentence in requests:
            parts = await self._do(brief, ability, client := _client_of(done))
            done += [_left_out() if client and each.carries not in (None, client) else each for each in parts]
            used |= {ability.name()} if parts else set()
            rest += "" if parts else f"\n\n{sentence}"
        rest = without_urging(rest) if done else rest
        # Beside a request, only a real question is one. The rest is what the request was about.
        text = brief.text if not done else rest if "?" in rest else None
        subject = "" if brief.asked_before and brief.text else brief.subject
        questions = questions_in(subject, text, brief.worker_name, brief.asker_name) if text is not None else []
        if brief.may_instruct and not brief.others_read:  # an order is never passed over in silence
            matter = [str(value) for each, _ in requests if each.name() in used for value in dict(each).values()]
            taken = flat(" ".join([*questions, *matter]))
            questions += [order for order in orders_in(rest) if order not in taken][:MOST_QUESTIONS]
        if not (questions or done):
            return [] if brief.introduced else [reply_text.introduction(brief)]
        words = (rest if done else brief.text).strip()
        if self._chat and brief.may_instruct and (words or questions):
            return await self._reason(self._chat, brief, words, questions, done, used)
        return await self._answer(brief, questions, None, done)

    async def _reason(
        self, chat: MeteredChat, brief: Brief, words: str, questions: list[str], done: list[Said], used: set[str]
    ) -> list[Draft]:
        """For what the rules have left, unless a quoted answer is all that a model could give."""
        gate, card, lease = self._gate, self._card, brief.lease
        outfit = await retry_until_available(lambda: gate.outfit(card.bearer, lease, done))
        outfit = outfit._replace(subject=own_subject(outfit.subject))
        words = words or outfit.subject
        plain = not questions or only_asks(words, brief.worker_name, brief.asker_name)
        if not words or (plain and not (outfit.instructions or outfit.outside)):
            return await self._answer(brief, questions, None, done)
        await chat.chat.load()
        from journeyman.work.worker.agent import ToolLoop  # a worker with no loop to run never loads an agent

        loop, reply, setback = ToolLoop(card, gate, chat, brief, outfit), None, ""
        try:
            reply = await loop.run(words, used)
        except ModelDown as outage:
            log.warning("Request %s has no chat model. %s", lease.work, outage)
            can_wait = not (plain or done or brief.delegated)
            if can_wait and await retry_until_available(lambda: gate.wait_for_model(card.bearer, lease)):
                raise PutAside from outage
            setback = "My chat model is down."
        except Refused as refusal:
            if refusal.rule in ("stale-lease", "credential"):  # a stop is met again when the reply is handed in
                raise
            setback = refusal.message
        account = await retry_until_available(lambda: gate.account(card.bearer, lease))
        done = [*done, *loop.for_the_asker, *(Said(text=line) for line in account)]
        if reply is None or not (reply.text or done):
            note = Said(text=f"{setback or 'My chat model gave no reply.'} {QUOTED_ONLY}")
            return await self._answer(brief, questions, None, [note, *done], phrase=False)
        private = (await self._lookup.ask_all(brief, "asker", questions, None))[0] if brief.others_read else []
        found = [each for each in private if each[1].outcome != "empty"]
        return reply_text.drafts(brief, [], found, [reply, *done] if reply.text else done)

    async def hand_in(self, brief: Brief, drafts: list[Draft]) -> None:
        if refusal := await retry_until_available(lambda: self._gate.submit(self._card.bearer, brief.lease, drafts)):
            log.info("Request %s will be drafted again (%s).", brief.lease.work, refusal.rule)

    async def _do(self, brief: Brief, ability: Ability, client: str | None) -> list[Said]:
        """Where the asker may know more than the room, that goes to them alone."""
        if ability.effect != "acts" and ability.open_to != "anyone" and not brief.may_instruct:
            return []  # from an outsider, "What is open?" is a question like any other
        said = await self._hands.use(brief, "everyone", ability.call(), client=client)
        parts = [said] if said else []
        if brief.others_read and ability.effect == "looks" and not ability.private:
            own = await self._hands.use(brief, "asker", ability.call())
            parts += [own.model_copy(update={"private": True})] if own and own.text != (said and said.text) else []
        return parts

    async def _answer(
        self, brief: Brief, questions: list[str], client: str | None, done: list[Said], phrase: bool = True
    ) -> list[Draft]:
        may_guess = not (client or done)
        shared, client = await self._lookup.ask_all(brief, "everyone", questions, client or _client_of(done), phrase)
        private: Answers = []
        if brief.others_read:
            private, _ = await self._lookup.ask_all(brief, "asker", questions, client, phrase)
        elif brief.one_to_one and not any(each.offer for each in done):
            if may_guess and (meant := await self._guess(brief, shared)):
                return reply_text.drafts(brief, [], [], meant)
            unanswered = [question for question, answer in shared if answer.outcome == "empty"]
            for question in [each for each in unanswered if kind_of(each) == "question"][:1]:
                offer = await self._hands.use(brief, "everyone", FindSomeone(question=question).call())
                done = [*done, offer] if offer and offer.offer else done
            if not done and len(questions) == 1 and is_news(questions[0]) and shared[0][1].outcome != "ambiguous":
                done = [Said(text=SHALL_I_REMEMBER, offer=Remember(text=questions[0]).call())]
        return reply_text.drafts(brief, shared, [each for each in private if each[1].outcome != "empty"], done)

    async def _guess(self, brief: Brief, answers: Answers) -> list[Said]:
        """What the message may have wanted, unless it is a question or keywords that have their answer."""
        if any(each.outcome != "empty" and not (orders_in(words) or is_prose(words)) for words, each in answers):
            return []
        said = said_in(_own_words(brief), brief.worker_name, brief.asker_name)
        try:
            meant = said and await guess(self._models, self._card, brief, [each[:LONGEST_QUESTION] for each in said])
        except Refused as refusal:
            return [as_words(refusal)]
        if not meant:
            return []
        parts = [meant.offered()] if meant.effect == "acts" else await self._do(brief, meant, None)
        may_want_more = len(said) > 1 and (len(answers) > 1 or orders_in(brief.text))
        return [*parts, Said(text=ONLY_THAT)] if parts and may_want_more else parts


def _own_words(brief: Brief) -> str:
    return brief.text or own_subject(brief.subject)


def _requests_in_subject(brief: Brief) -> list[tuple[Ability, str]]:
    """Only such as look, since above a text it may be no more than a heading."""
    found = understand(own_subject(brief.subject), brief.worker_name, brief.asker_name).requests
    return [(ability, words) for ability, words in found if ability.effect == "looks" and len(words.split()) > 2]


def _client_of(done: list[Said]) -> str | None:
    return next((each.carries for each in done if each.carries), None)


def _left_out() -> Said:
    return Said(text=OTHER_CLIENT, private=True)
