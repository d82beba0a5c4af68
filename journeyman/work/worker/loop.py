"""Runs a worker: it takes requests from the gate, and hands back drafts."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

from journeyman.graph.records.conversations import Citation
from journeyman.graph.records.traces import TraceStep
from journeyman.inference.chat_failures import ModelDown, ModelFailure
from journeyman.language import locale_files
from journeyman.language.detection import ENGLISH_PLEASE, language_of, language_to_reply_in, unknown_language_of
from journeyman.language.figures import figures_in
from journeyman.language.messages import say, speaking
from journeyman.language.questions import addressed_part, choice_in, own_subject, own_words, yes_or_no
from journeyman.memory.metering import MeteredChat
from journeyman.memory.results import Answer, Asked
from journeyman.org.auth.actor_credential import ActorCredential
from journeyman.outcomes import Refused
from journeyman.retry import retry_until_available
from journeyman.work.abilities.experts import FindSomeone
from journeyman.work.abilities.remembering import Remember
from journeyman.work.abilities.tracking import RaiseTask
from journeyman.work.abilities.updating import UpdateAction
from journeyman.work.ability import Ability, Said, every_ability
from journeyman.work.messages import Brief, Draft
from journeyman.work.worker import (
    action_news,
    directory_questions,
    handed_over,
    new_times,
    reply_text,
    teaching,
    triage,
)
from journeyman.work.worker.ability_client import AbilityClient, PutAside, as_words
from journeyman.work.worker.citation_checks import agrees
from journeyman.work.worker.hints import opens_a_question
from journeyman.work.worker.lookup import Answers, Lookup, as_fared, questions_in
from journeyman.work.worker.reading import MessageReading
from journeyman.work.worker.recognising import (
    COURTESY,
    MOST_REQUESTS,
    ORDER,
    QUESTION,
    REMARK,
    Classifying,
    Sentence,
    recognise,
)
from journeyman.work.worker.tracing import traced

if TYPE_CHECKING:  # a worker's process stays small by not loading the gate's own code
    from journeyman.work.gate.interfaces.workers import WorkerGate

log = logging.getLogger(__name__)
NO_ANSWER = ("empty", "unsure")
NEWS = range(25, 1000)
"""The lengths of a statement that is worth offering to remember."""


class WorkerLoop:
    def __init__(
        self, credential: ActorCredential, gate: "WorkerGate", models: Classifying, chat: MeteredChat | None = None
    ) -> None:
        self._models = models
        self._credential = credential
        self._gate = gate
        self._chat = chat
        self._abilities = AbilityClient(credential, gate)
        self._lookup = Lookup(credential, gate)
        self._giving_way = False

    def give_way(self) -> None:
        """Another worker needs this one's place, so the request in hand is its last for now."""
        self._giving_way = True

    async def run(self, idle: float) -> None:
        """Returns once there has been nothing to do for `idle` seconds."""
        while brief := await retry_until_available(lambda: self._gate.claim_request(self._credential.bearer, idle)):
            try:
                with traced() as trace:
                    drafts = await self.draft(brief)
                await self.hand_in(brief, drafts, trace)
            except PutAside:
                log.info("Request %s waits for someone else.", brief.lease.work)
            except Refused as refusal:
                if refusal.rule != "stale-lease":
                    raise
                log.info("Request %s was finished or claimed again.", brief.lease.work)
            if self._giving_way:
                return

    async def draft(self, brief: Brief) -> list[Draft]:
        words = own_words(brief.text, brief.worker_name, brief.asker_name) or brief.text
        words = words or ("" if brief.carries_on or brief.follows_up else own_subject(brief.subject))
        with speaking(language := language_to_reply_in(words, brief.language)):
            brief = brief._replace(language=language)
            if brief.overheard:
                said = await action_news.overhear(self._abilities, self._reading(brief, []))
                return reply_text.drafts(brief, [], [], said)
            if brief.from_outsider:
                return await self._for_an_outsider(brief)
            if brief.handed_over and brief.may_instruct and not brief.carries_on:
                return await self._about_a_hand_over(brief)
            return await self._draft(brief)

    async def _for_an_outsider(self, brief: Brief) -> list[Draft]:
        """Answer, or have the gate call a person. Only thanks may go without either."""
        judged = await triage.judge(self._models, self._credential, brief)
        drafts = [] if judged.matter or brief.handed_over else await self._draft(brief)
        if drafts or judged.only_thanks:
            return drafts
        return [Draft("everyone", "", language=brief.language, hands_over=judged.matter or "unanswered")]

    async def _about_a_hand_over(self, brief: Brief) -> list[Draft]:
        """Do what a colleague says about a thread that is with a person. What they write to its sender isn't for us."""
        if not handed_over.is_for_the_worker(brief):
            return []
        if (meant := await handed_over.meant(self._models, self._credential, brief)) is None:
            drafts = await self._draft(brief)
            if not any(each.outcome == "not-understood" for each in drafts):
                return drafts
            unchanged = Said(text=say("hand_over_unchanged"), private=True, outcome="not-understood")
            return reply_text.drafts(brief, [], [], [unchanged])
        ability, is_sure = meant
        said = await self._abilities.use(brief, "asker", ability.call()) if is_sure else ability.offered()
        return reply_text.drafts(brief, [], [], [said] if said else [])

    async def _draft(self, brief: Brief) -> list[Draft]:
        if brief.may_be_about_else and _asks_for_something(await recognise(self._models, self._credential, brief)):
            brief = brief._replace(carries_on=False)
        if brief.carries_on or (brief.offer and yes_or_no(brief.text, brief.worker_name) is not None):
            said = await self._abilities.follow_up(brief)
            return reply_text.drafts(brief, [], [], [said] if said else [])
        if (choice := brief.open_choice) and (
            chosen := choice_in(brief.text, {c.name: c.id for c in choice.clients}, brief.worker_name, brief.asker_name)
        ):  # a message that only names a client on offer settles the question that was left open
            as_first_asked = brief._replace(text=brief.asked_before, asked_before="")
            return await self._answer(as_first_asked, [Asked(choice.question)], chosen, [])
        if brief.may_instruct and not brief.others_read and yes_or_no(brief.text, brief.worker_name):
            return reply_text.drafts(brief, [], [], [Said(text=say("no_offer"), outcome="not-understood")])
        if brief.others_read:
            brief = brief._replace(text=addressed_part(brief.text, brief.worker_name))
        sentences = [_within_role(brief, each) for each in await recognise(self._models, self._credential, brief)]
        sentences = await new_times.among(self._reading(brief, sentences), sentences)
        # With a chat model, a message that also asks for something goes to it whole.
        if not (self._chat and _asks_for_something(sentences)):
            done, left = await action_news.take(self._abilities, self._reading(brief, sentences), sentences)
            if done:
                return await self._with_built_in_models(brief, left, done)
        if correction := await teaching.correction_in(self._models, self._credential, brief, sentences):
            return reply_text.drafts(brief, [], [], await self._do(brief, correction, None))
        # An ability's exact phrase is a command, and thanks need no reply.
        if self._chat and not all(each.ability or (each.label == COURTESY and each.sure) for each in sentences):
            return await self._reason(self._chat, brief, sentences)
        return await self._with_built_in_models(brief, sentences, [])

    def _reading(self, brief: Brief, sentences: list[Sentence]) -> MessageReading:
        return MessageReading(self._credential, self._gate, self._models, brief, sentences)

    async def _with_built_in_models(self, brief: Brief, sentences: list[Sentence], before: list[Said]) -> list[Draft]:
        sentences = await directory_questions.among(self._models, self._credential, brief, sentences)
        done, rest = await self._use_abilities(brief, sentences)
        rest = [each for each in rest if each.label != COURTESY]
        if done:  # beside a request, a statement is what the request was about
            rest = [
                each
                for each in rest
                if (each.label == ORDER and not any(each.text in said.text for said in done))
                or (each.label == QUESTION and each.sure and "?" in each.text)
            ]
        if not (rest or done or before):
            return [] if brief.introduced else [reply_text.introduction(brief)]
        return await self._answer_the_rest(brief, rest, [*before, *done])

    async def _use_abilities(self, brief: Brief, sentences: list[Sentence]) -> tuple[list[Said], list[Sentence]]:
        """Carry out the requests. Return what they said, and the other sentences."""
        done: list[Said] = []
        used: list[Ability] = []
        rest, waiting, reading = [], list(sentences), self._reading(brief, sentences)
        while waiting:
            sentence = waiting.pop(0)
            parts, client = [], _client_of(done)
            kind = every_ability().get(sentence.label) if len(used) < MOST_REQUESTS else None
            if kind is None:
                rest.append(sentence)
                continue
            if kind.effect == "acts" and brief.may_instruct and (language := unknown_language_of(sentence.text)):
                # The classifier knows many languages, and the grammar of times only a worker's own.
                return [*done, _in_another_language(brief, language)], []
            if not sentence.sure and kind.effect != "acts" and await self._is_answered(brief, sentence, sentences):
                rest.append(sentence._replace(label=QUESTION))
                continue
            if not sentence.sure and any(isinstance(each, kind) for each in used):  # it only goes on about the same
                continue
            try:
                ability, sure = (
                    (sentence.ability, True) if sentence.ability else await kind.worked_out(reading, sentence.text)
                )
                ability = ability and await teaching.completed(self._models, self._credential, brief, ability)
            except Refused as refusal:
                ability, sure, parts = None, True, [as_words(refusal)]
            if ability in used or (ability and any(_is_the_same_job(brief, ability, each) for each in used)):
                continue
            if ability and ((sure and sentence.sure) or ability.effect != "acts" or not brief.may_instruct):
                parts = await self._do(brief, ability, client)
            elif ability:
                parts = [ability.offered()]
            used += [ability] if ability and parts else []
            done += [_left_out() if client and each.carries not in (None, client) else each for each in parts]
            if sentence.otherwise and not parts:
                waiting.insert(0, sentence.otherwise)
            elif not parts:
                is_an_order = sentence.sure and not opens_a_question(sentence.text)
                rest.append(sentence._replace(label=kind.otherwise if is_an_order else QUESTION))
        return done, rest

    async def _is_answered(self, brief: Brief, sentence: Sentence, among: list[Sentence]) -> bool:
        """Tell whether a sentence that only may ask for a list has a sure answer as a plain question."""
        as_asked = [each._replace(label=QUESTION if each == sentence else REMARK) for each in among]
        answers, _ = await self._lookup.ask_all(brief, "everyone", questions_in(brief, as_asked), None)
        return any(answer.outcome == "answered" for _, answer in answers)

    async def _answer_the_rest(self, brief: Brief, rest: list[Sentence], done: list[Said]) -> list[Draft]:
        """Answer the questions with quotes, and say what else was not understood."""
        questions = questions_in(
            brief, [each._replace(label=QUESTION) if each.label in every_ability() else each for each in rest]
        )
        # With others reading, an order may be meant for them.
        orders = [each.text for each in rest if each.label == ORDER and not (brief.others_read and (questions or done))]
        if orders and brief.takes_tasks and brief.may_instruct and not brief.delegated:
            done, orders = [*done, *await self._as_a_task(brief, rest, is_all=not (questions or done))], []
        said = [
            *done,
            *(reply_text.not_understood(brief, say("not_done", order=each)) for each in orders[:1]),
        ]
        if questions or said:
            return await self._answer(brief, questions, None, said)
        if (language := language_of(brief.text)) not in locale_files.languages():
            return reply_text.drafts(brief, [], [], [_in_another_language(brief, language)])
        if (
            brief.takes_tasks and brief.one_to_one and len(brief.text) in NEWS
        ):  # it may tell of something that is broken
            return reply_text.drafts(brief, [], [], await self._as_a_task(brief, rest, is_all=True))
        said = [reply_text.not_understood(brief, say("nothing_asked"))]
        may_remember = brief.one_to_one and brief.has(Remember.name())
        if may_remember and len(news := own_words(brief.text, brief.worker_name, brief.asker_name)) in NEWS:
            said.append(Said(text=say("shall_i_remember"), offer=Remember(text=news).call(), outcome="not-understood"))
        return reply_text.drafts(brief, [], [], said)

    async def _as_a_task(self, brief: Brief, rest: list[Sentence], *, is_all: bool) -> list[Said]:
        """Pass what the worker can't do to the person whom its role names. `is_all` if nothing else was asked."""
        orders = [each for each in rest if each.label == ORDER]
        words = " ".join(each.text for each in (rest if is_all else orders))
        task = RaiseTask.asked_in(brief, words)
        if any(each.sure for each in orders) and not brief.others_read:
            return await self._do(brief, task, None)
        return [task.offered()]

    async def _reason(self, chat: MeteredChat, brief: Brief, sentences: list[Sentence]) -> list[Draft]:
        """Give the request to the chat model, and fall back on the built-in ones."""
        gate, credential, lease = self._gate, self._credential, brief.lease
        setup = await retry_until_available(lambda: gate.agent_setup(credential.bearer, lease))
        await chat.load()
        from journeyman.work.worker.tool_loop import ToolLoop  # a worker with no chat model never loads an agent

        loop = ToolLoop(credential, gate, chat, brief, setup._replace(subject=own_subject(setup.subject)))
        reply, failure = Said(text=""), say("model_silent")
        try:
            reply = await loop.run(sentences)
        except ModelDown as outage:
            log.warning("Request %s has no chat model. %s", lease.work, outage)
            can_wait = brief.may_instruct and not brief.delegated and _needs_a_chat_model(sentences)
            if can_wait and await retry_until_available(lambda: gate.wait_for_model(credential.bearer, lease)):
                raise PutAside from outage
            failure = say("model_down")
        except ModelFailure as fault:  # waiting wouldn't mend it
            log.warning("Request %s goes on without the chat model. %s", lease.work, fault)
        except Refused as refusal:
            if refusal.rule in ("stale-lease", "credential"):  # a stop is met again when the reply is handed in
                raise
            failure = refusal.message
        account = await retry_until_available(lambda: gate.account(credential.bearer, lease, brief.language))
        done = [*loop.for_the_asker, *(Said(text=line, outcome="done") for line in account)]
        questions = questions_in(brief, sentences)
        if reply.outcome is None or not (reply.text or done):
            # What the model has done must not be done again in other words.
            left = [each for each in sentences if not (done and each.label in every_ability())]
            note = Said(text=f"{failure} {say('quoted_only')}", outcome="not-understood")
            needs_a_note = brief.may_instruct and any(each.label in (QUESTION, ORDER, REMARK) for each in left)
            return await self._with_built_in_models(brief, left, [*[note] * needs_a_note, *done])
        if not all(_gives(reply, each) for each in loop.verified):
            return await self._answer(brief, questions, None, done)
        if not (loop.called_a_tool or await self._bears_out(brief, sentences, reply)):
            return await self._with_built_in_models(brief, sentences, [])
        if reply.outcome in ("empty", "unsure") and len(questions) == 1 and not done:
            unsure = Answer(
                outcome="empty", text=reply.text, sources=list(reply.citations), unsure=bool(reply.citations)
            )
            return await self._replies(brief, [(questions[0].question, unsure)], questions, None, [])
        return await self._replies(brief, [], questions, None, [reply, *done] if reply.text else done)

    async def _bears_out(self, brief: Brief, sentences: list[Sentence], reply: Said) -> bool:
        """Tell whether a model that called no tool was asked for no ability, and gave the built-in models' answer."""
        if any(each.label in every_ability() and every_ability()[each.label].is_tool for each in sentences):
            return False
        if not (questions := questions_in(brief, sentences)):
            return reply.outcome != "answered"
        answers, _ = await self._lookup.ask_all(brief, "everyone", questions, None)
        return all(agrees(reply, answer, brief.text, brief.language) for _, answer in answers)

    async def hand_in(self, brief: Brief, drafts: list[Draft], trace: Sequence[TraceStep] = ()) -> None:
        if refusal := await retry_until_available(
            lambda: self._gate.submit(self._credential.bearer, brief.lease, drafts, trace)
        ):
            log.info("Request %s will be drafted again (%s).", brief.lease.work, refusal.rule)

    async def _do(self, brief: Brief, ability: Ability, client: str | None) -> list[Said]:
        """Where the asker may know more than the room, that goes to them alone."""
        if ability.effect != "acts" and ability.open_to != "anyone" and not brief.may_instruct:
            return []  # from an outsider, "What is open?" is a question like any other
        said = await self._abilities.use(brief, "everyone", ability.call(), client=client)
        parts = [said] if said else []
        if brief.others_read and ability.effect == "looks" and not ability.private:
            own = await self._abilities.use(brief, "asker", ability.call())
            parts += [own.model_copy(update={"private": True})] if own and own.text != (said and said.text) else []
        return parts

    async def _answer(self, brief: Brief, questions: list[Asked], client: str | None, done: list[Said]) -> list[Draft]:
        shared, client = await self._lookup.ask_all(brief, "everyone", questions, client or _client_of(done))
        return await self._replies(brief, shared, questions, client, done)

    async def _replies(
        self, brief: Brief, shared: Answers, questions: list[Asked], client: str | None, done: list[Said]
    ) -> list[Draft]:
        """Add what only the asker may see or, where nothing was found, an offer to ask someone."""
        private: Answers = []
        if brief.others_read:
            private, _ = await self._lookup.ask_all(brief, "asker", questions, client)
        elif brief.one_to_one and not any(each.offer for each in done):
            for question in [each.text for each in as_fared(questions, shared, "done") if each.outcome in NO_ANSWER][
                :1
            ]:
                offer = await self._abilities.use(brief, "everyone", FindSomeone(question=question).call())
                done = [*done, offer] if offer and offer.offer else done
        drafts = reply_text.drafts(brief, shared, [each for each in private if each[1].standing != "empty"], done)
        asked = as_fared(questions, [*shared, *private], next((each.outcome for each in drafts), "done"))
        return [each._replace(questions=asked) for each in drafts[:1]] + drafts[1:]


def _asks_for_something(sentences: list[Sentence]) -> bool:
    return any(
        each.sure and (each.label in every_ability() or (each.label == QUESTION and "?" in each.text))
        for each in sentences
        if each.label != UpdateAction.name()
    )


def _within_role(brief: Brief, sentence: Sentence) -> Sentence:
    """Take a request for an ability that the worker's role lacks as a question, or as an order that it can't do."""
    kind = every_ability().get(sentence.label)
    if kind is None or brief.has(sentence.label):
        return sentence
    return Sentence(sentence.text, QUESTION if kind.effect == "looks" else ORDER, sentence.sure)


def _gives(reply: Said, verified: Citation) -> bool:
    """Tell whether a chat model's reply stands by a verified answer, and has its figures."""
    is_cited = reply.outcome == "answered" and any(each.id == verified.id for each in reply.citations)
    return is_cited and figures_in(verified.quote).keys() <= figures_in(reply.text).keys()


def _needs_a_chat_model(sentences: list[Sentence]) -> bool:
    """Tell whether the built-in models could do nothing with a message, or would leave an order in it undone."""
    labels = {each.label for each in sentences}
    return ORDER in labels or labels <= {REMARK, COURTESY}


def _is_the_same_job(brief: Brief, one: Ability, other: Ability) -> bool:
    """Tell whether two sentences ask for one thing, as "It is due on Friday. Mail me then." do."""
    try:
        due = one.time_meant(brief.written) if type(one) is type(other) else None
        return due is not None and due == other.time_meant(brief.written)
    except Refused:
        return False


def _in_another_language(brief: Brief, language: str) -> Said:
    return reply_text.not_understood(brief, f"{say('other_language')} {ENGLISH_PLEASE.get(language, '')}".strip())


def _client_of(done: list[Said]) -> str | None:
    return next((each.carries for each in done if each.carries), None)


def _left_out() -> Said:
    return Said(text=say("other_client"), private=True, outcome="asked")
