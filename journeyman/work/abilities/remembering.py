"""Being taught something, sharing it with a place, and forgetting it again."""

import re
from typing import ClassVar, Self

from pydantic import Field

from journeyman.graph.ids import name_key
from journeyman.graph.records.conversations import Request
from journeyman.graph.records.memory import Source
from journeyman.graph.records.org import EVERYONE, Person, Place
from journeyman.graph.records.spaces import Space
from journeyman.language.locale_files import any_of
from journeyman.language.messages import english, say
from journeyman.language.passages import flat, is_question, located
from journeyman.language.questions import own_words
from journeyman.language.terms import terms
from journeyman.mailbox.conversations import conversations, named_clients
from journeyman.mailbox.feedback import gaps
from journeyman.memory.erasure import forgetting
from journeyman.memory.knowledge import lessons
from journeyman.memory.pipeline import teaching
from journeyman.org import places
from journeyman.org.access.readers import as_reader
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller
from journeyman.work.ability import Ability, Said
from journeyman.work.messages import Brief
from journeyman.work.topics import topic_in
from journeyman.work.turn import Turn

_TEACHING = re.compile(
    r"remember(?: this| that| the following)?(?! (?:to|wh\w+|how|if|me)\b)(?:[\s:,-]+(.*))?", re.IGNORECASE
)


class Remember(Ability):
    """Keep something that the asker has told you, and offer to share it with a place."""

    example: ClassVar = english("example_remember")
    effect: ClassVar = "acts"
    takes_the_rest: ClassVar = True

    text: str = Field(max_length=20_000, description="The asker's own words, exactly")
    share_with: str = Field(default="", max_length=120, description="A place's name or 'everyone', if they said so")

    @classmethod
    def heard(cls, sentence: str, rest: str) -> Self | None:
        found = _TEACHING.fullmatch(sentence)
        if found is None or (found[1] and is_question(rest)):
            return None
        return cls(text="\n\n".join(filter(None, [found[1] and f"{found[1][0].upper()}{found[1][1:]}.", rest])))

    @classmethod
    def guessed(cls, brief: Brief, sentence: str) -> Self:
        return cls(text=own_words(brief.text, brief.worker_name, brief.asker_name)[:20_000] or sentence)

    def proposal(self) -> str:
        return say("propose_remember_for_others" if self.share_with else "propose_remember", text=self.text)

    def do(self, turn: Turn) -> Said:
        request = turn.request
        text = self.text or "\n\n".join(each.text for each in request.enclosed if each.text)
        if not text:
            raise Refused("nothing-to-remember", say("nothing_to_remember"), say("write_it_after"))
        # What was read can't come back as the asker's word, and so without its sources.
        if request.read and not located(request.text.casefold(), text.casefold().rstrip(".")):
            raise Refused("own-words", say("own_words_only"), say("write_them_after"))
        # A client that the asker doesn't know of can't wall their own words from them. It only stops the sharing.
        clients = turn.clients_behind(text) & as_reader(turn.tx, turn.asker).clients
        if len(clients) > 1:
            raise Refused("client-wall", say("two_clients"), say("thread_for_each"))
        note = keep(turn, "", text, min(clients, default=None), request.parties)
        if not clients <= turn.audience.clients:
            return Said(text=say("not_my_client"), about=note.id)
        who = say("for_recipients") if request.copied else say("for_you")
        shown = flat(text) if len(text) < 300 else f"{flat(text)[:280]}…"
        if self.share_with and (place := _place_called(turn, self.share_with)) in _open_to(turn, note) and place:
            shared = _share(turn, note, place)
            return shared.model_copy(update={"text": f"{say('remembered_for_others', text=shown)} {shared.text}"})
        return with_offer_to_share(turn, note, say("remembered", who=who, text=shown))


class Share(Ability):
    """Share the note that was just kept with a place."""

    phrase: ClassVar = r"(?:yes,? )?share (?:it|this|that) with (?P<place>.+)"
    effect: ClassVar = "acts"

    place: str = Field(max_length=120)

    def proposal(self) -> str:
        return say("propose_share", place=self.place)

    def do(self, turn: Turn) -> Said:
        note = turn.tx.get(Source, (turn.last_word and turn.last_word.about) or "")
        if note is None or note.author != turn.asker.id:
            raise Refused("nothing-to-share", say("nothing_to_share"), say("begin_with_remember"))
        named = _place_called(turn, self.place)
        if named is None or named not in _open_to(turn, note):
            message = say("cannot_share_there")
            raise Refused("not-a-member", message, say("name_another_place"))
        return _share(turn, note, named)


class Forget(Ability):
    """Erase a note that the asker had you remember, with its shared copies."""

    phrase: ClassVar = r"(?:forget|erase) (?:this|that|what i (?:said|told you))(?:[\s:,]+(?:about )?(?P<which>.+))?"
    example: ClassVar = english("example_forget")
    effect: ClassVar = "acts"
    in_every_role: ClassVar = True

    which: str = Field(default="", max_length=600, description="Words from the note. Empty for the one in this thread")

    @classmethod
    def guessed(cls, brief: Brief, sentence: str) -> Ability:
        return FindNote(words=sentence) if topic_in(sentence, cls) else cls()

    def proposal(self) -> str:
        return say("propose_forget_about", which=self.which) if self.which else say("propose_forget")

    def do(self, turn: Turn) -> Said:
        notes, wanted, last = teaching.taught_by(turn.tx, turn.asker), set(terms(self.which)), turn.last_word
        if wanted:
            meant = [note for note in notes if wanted <= set(terms(f"{note.subject} {note.body}"))]
        else:
            meant = [note for note in notes if last and note.id == last.about]
            meant = meant or [note for note in notes if note.space == turn.conversation.space][:1]
        if len(meant) > 1:
            raise Refused("which-note", say("several_notes", count=len(meant)), say("give_more_words"))
        if not meant and (near := FindNote(words=self.which).do(turn)):
            return near.model_copy(update={"text": say("no_note_has_all", offer=near.text)})
        if not meant and wanted:
            return Said(text=say("no_such_note"))
        if not meant:
            text = say("offer_forget_thread")
            return Said(text=text, offer=ForgetThread().call())
        forgetting.forget(turn.tx, [meant[0].id], turn.asker.id)
        return Said(text=say("forgotten"))


class FindNote(Ability):
    """Offer to forget the asker's note that has the most of some words."""

    private: ClassVar = True
    is_tool: ClassVar = False

    words: str

    def do(self, turn: Turn) -> Said | None:
        # The offer uses the asker's own words, since a note's may be a client's that this thread is not about.
        noted = [set(terms(note.body)) for note in teaching.taught_by(turn.tx, turn.asker)]
        words = [word for word in re.findall(r"\w+", self.words) if terms(word)]
        shared = max(([word for word in words if held >= set(terms(word))] for held in noted), key=len, default=[])
        return Forget(which=" ".join(shared)[:600]).offered() if shared else None


class ForgetThread(Ability):
    """Erase the asker's earlier messages in this conversation."""

    effect: ClassVar = "acts"
    open_to: ClassVar = "a yes"

    def do(self, turn: Turn) -> Said:
        tx, own = turn.tx, as_reader(turn.tx, turn.asker).addresses
        written = tx.find(Source, space=turn.conversation.space, author=turn.asker.id)
        forgetting.forget(tx, [source.id for source in written], turn.asker.id)
        for id in [each.id for each in tx.find(Request, conversation=turn.conversation.id) if each.sender in own]:
            if id != turn.request.id:
                forgetting.blank_request(tx, tx.need(Request, id))
        return Said(text=say("thread_erased"))


def keep(turn: Turn, subject: str, text: str, client: str | None, readers: tuple[str, ...]) -> Source:
    """In a conversation of its own where the thread isn't that client's, so that nobody else sees the thread bound."""
    conversation = turn.conversation
    if client != conversations.client_of(turn.tx, conversation):
        conversation = conversations.start(turn.tx, "")
        conversations.bind(turn.tx, conversation, client)
    conversations.enter(turn.tx, conversation, turn.worker, readers)
    space, request = turn.tx.need(Space, conversation.space), turn.request
    ref = f"{request.id}/{len(turn.tx.find(Source, space=space.id))}"
    return teaching.keep(turn.tx, space, turn.asker, [*readers, turn.worker.email], subject, text, request.id, ref)


def with_offer_to_share(turn: Turn, note: Source, text: str, likely: Person | None = None) -> Said:
    """`likely` is someone whose places come first."""
    theirs = as_reader(turn.tx, likely).places if likely else frozenset()
    open_to = sorted(
        _open_to(turn, note),
        key=lambda place: (place.id == EVERYONE, place.id not in theirs, place.kind != "team", place.name),
    )
    client = turn.tx.need(Space, note.space).client
    if not open_to:
        return Said(text=text, about=note.id, carries=client)
    other = say("or_share_with", place=open_to[1].name) if open_to[1:] else ""
    text += say("offer_share", place=open_to[0].name, other=other)
    return Said(text=text, offer=Share(place=open_to[0].id).call(), about=note.id, carries=client)


def _share(turn: Turn, note: Source, place: Place) -> Said:
    copy = teaching.share(turn.tx, turn.asker, note, place, turn.request.id)
    teaching.open_to_its_worker(turn.tx, copy, turn.worker, turn.asker.id)
    if note.subject:
        lesson = f"{turn.asker.name} could answer “{note.subject}”, and may know more of the kind."
        lessons.learn(turn.tx, Caller("worker", turn.worker.id, ""), lesson, [copy.id], turn.request.id)
        gaps.close_passed_on(turn.tx, turn.asker.id, note.subject)
    text = say("shared_with_everyone" if place.id == EVERYONE else "shared", place=place.name)
    return Said(text=text, carries=place.client, about=note.id)


def _place_called(turn: Turn, name: str) -> Place | None:
    org = turn.tx.need(Place, EVERYONE)
    is_the_org = name_key(name) == org.key or re.fullmatch(any_of("everyone"), name)
    return turn.tx.get(Place, name) or turn.place(name) or (org if is_the_org else None)


def _open_to(turn: Turn, note: Source) -> list[Place]:
    client = turn.tx.need(Space, note.space).client
    taught_in = turn.tx.get(Request, note.address.origin.run) or turn.request
    if not named_clients.in_thread(turn.tx, taught_in, note.subject, note.body) <= {client}:
        return []
    return [
        place
        for place in turn.tx.get_many(Place, {EVERYONE, *turn.audience.readers[0].places}).values()
        if place.client == client
        if place.id == EVERYONE or places.holds(turn.tx, turn.asker.id, place.id, "member", "lead")
    ]
