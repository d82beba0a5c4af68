"""Keeps what a model has been shown in one turn, and holds its reply to that."""

import re

from journeyman.graph.records.conversations import Citation
from journeyman.language.detection import known_language_of, other_language
from journeyman.language.figures import figures_in
from journeyman.language.grounding import invented_in, misplaced_name, reverses, unfounded_in
from journeyman.language.locale_files import ENGLISH
from journeyman.language.messages import say
from journeyman.language.passages import flat, sentences
from journeyman.language.terms import terms
from journeyman.memory.results import Answer
from journeyman.work.ability import Said

_MARK = re.compile(r"\[(\d{1,3})\]")
_POINTER = re.compile(r"(?<=source #)\d{1,3}")
"""How one passage's note names another. It is no mark, since that passage doesn't bear these words out."""
_MARKS = re.compile(r"((?:[ ,]?\[\d{1,3}\]){1,20})")
_QUOTED = re.compile(r"[“\"]([^“”\"]+)[”\"]")
_TAIL = r"[^\s<>\"“”\\)\]]"
# Mail and chat programs make links of bare host names and addresses too.
_LINK = re.compile(
    rf"\b[a-z][a-z0-9+.-]{{0,30}}://{_TAIL}+|\b(?:mailto|tel|data|javascript):{_TAIL}+|(?<=\]\()[^\s)]+"
    rf"|(?<![\w.+@-])(?:[\w.+-]+@)?(?:(?:[\w-]+\.)+[^\W\d_]{{2,}}|\d{{1,3}}(?:\.\d{{1,3}}){{3}})(?:[/?#:]{_TAIL}*)?",
    re.IGNORECASE,
)


_FILE = re.compile(r"[\w-]+\.(?:md|txt|pdf|docx?|xlsx?|pptx?|csv|json|ya?ml|toml|xml|html?|[jt]s|py|java|png|jpe?g)")
"""A file's or a program's name, such as README.md or Node.js, which is no link."""


class ShownToModel:
    def __init__(self, given: str, language: str = ENGLISH) -> None:
        self._language = language
        self._links = _links_in(given)
        self._own_links: set[str] = set()
        self._citations: list[Citation] = []
        self._lines: list[str] = []
        """For each source, the lines in which it was shown."""
        self._given = given
        """What needs no citation: the asker's words, and what a tool said without naming a source."""
        self.has_results = False
        """A tool has said something that a reply may rest on without citing it."""

    @property
    def sources(self) -> list[str]:
        return [each.id for each in self._citations]

    @property
    def everything(self) -> str:
        return "\n".join([self._given, *self._lines])

    def wrote(self, arguments: str) -> None:
        """Note a tool's arguments. A link that the model made up is still its own when a tool says it back."""
        self._own_links |= _links_in(arguments)

    def read(self, said: Said, *, is_result: bool = True) -> str:
        """Return the text for the model. A source keeps one number throughout the turn."""
        numbers = {str(own): self._number(each) for own, each in enumerate(said.citations, 1)}
        self._links |= _links_in(said.text) - self._own_links
        for line in said.text.splitlines():
            cited = [numbers[mark] for mark in _MARK.findall(line) if mark in numbers]
            for number in cited:
                self._lines[number - 1] += f"\n{_MARK.sub('', line)}"
            self._given += "" if cited else f"\n{line}"
        self.has_results |= is_result and not said.citations
        text = _POINTER.sub(lambda own: str(numbers.get(own[0], own[0])), said.text)
        return _MARK.sub(lambda mark: f"[{numbers[mark[1]]}]" if mark[1] in numbers else mark[0], text)

    def fault_in(self, text: str, *, needs_a_source: bool = False) -> str | None:
        """Say what is wrong with a reply, in words for the model."""
        cited = [int(number) for number in _MARK.findall(text)]
        if unknown := [number for number in cited if not 0 < number <= len(self._citations)]:
            return f"No tool gave you the source [{unknown[0]}]."
        if needs_a_source and not (cited or self.has_results):
            return "An answer needs the number of a source. If there is none, say that you found nothing."
        for paragraph in text.split("\n\n"):
            *pieces, uncited = _MARKS.split(paragraph)
            for claim, marks in zip(pieces[::2], pieces[1::2], strict=True):
                if fault := self._fault_in_claim(claim, [int(number) for number in _MARK.findall(marks)]):
                    return fault
            if word := self._invented_in(uncited, cited):
                return f"No source that you cite has “{word}”. Cite one that does, use calculate, or leave it out."
        is_translated = self._is_translated(cited)
        if (
            needs_a_source
            and not (is_translated or self.has_results)
            and (claim := unfounded_in(_MARKS.sub("", text), self.everything))
        ):
            return f"Nothing that you were shown says “{claim}” Leave it out."
        return None

    def reply(self, text: str) -> Said:
        """Make the reply, with the sources that it cites, and no link that the model wasn't shown."""
        cited = list(dict.fromkeys(int(number) for number in _MARK.findall(text)))
        text = _LINK.sub(self._if_shown, _MARK.sub(lambda mark: f"[{cited.index(int(mark[1])) + 1}]", text))
        return Said(text=text.strip(), citations=tuple(self._citations[number - 1] for number in cited))

    def _number(self, source: Citation) -> int:
        if source not in self._citations:
            self._citations.append(source)
            self._lines.append(f"{source.author} {source.subject} {source.space_name}\n{source.quote}")
        return self._citations.index(source) + 1

    def _fault_in_claim(self, claim: str, numbers: list[int]) -> str | None:
        name = "".join(f"[{number}]" for number in numbers)
        quotes = [self._citations[number - 1].quote for number in numbers]
        shown = flat(" ".join(self._lines[number - 1] for number in numbers))
        last = next((claim[start:end] for start, end in reversed(sentences(claim))), "")
        misquoted = (each for each in _QUOTED.findall(last) if flat(each).rstrip(".,") not in f"{shown} {self._given}")
        if word := self._invented_in(claim, numbers) or next(misquoted, None):
            return f"The source {name} doesn't have “{word}”. Keep to its names and figures, or use calculate."
        is_translated = self._is_translated(numbers)
        if terms(last) and not (is_translated or figures_in(last) or set(terms(last)) & set(terms(shown))):
            return f"The source {name} doesn't say that. Keep to its words."
        if all(reverses(last, each) for each in quotes):
            return f"The source {name} seems to say the opposite. Keep to its words."
        return None

    def _is_translated(self, numbers: list[int]) -> bool:
        quotes = (self._citations[number - 1].quote for number in numbers)
        return any((other_language(each) or known_language_of(each)) != self._language for each in quotes)

    def _invented_in(self, words: str, numbers: list[int]) -> str | None:
        evidence = "\n".join([self._given, *(self._lines[number - 1] for number in numbers)])
        words = _LINK.sub(" ", re.sub(r"(?m)^ *\d{1,2}[.)] ", "", words))
        # German gives every noun a capital, so there other text doesn't show what is a name.
        elsewhere = "" if self._language == "de" else self.everything
        return invented_in(words, evidence, self._language) or misplaced_name(words, evidence, elsewhere)

    def _if_shown(self, found: re.Match[str]) -> str:
        link = _bare(found[0])
        return found[0] if link in self._links or _FILE.fullmatch(link) else say("link_removed") + found[0][len(link) :]


def agrees(reply: Said, quoted: Answer, question: str, language: str) -> bool:
    """Tell whether a model's reply gives the built-in models' sure answer, with no other name or figure."""
    said, answer = _MARK.sub("", reply.text), _MARK.sub("", quoted.text)
    return (
        quoted.outcome == "answered"
        and set(terms(answer.partition("\n\n")[0])) <= set(terms(said))
        and not invented_in(said, f"{question}\n{answer}", language)
    )


def _links_in(text: str) -> set[str]:
    return {_bare(each) for each in _LINK.findall(text.replace("\\n", " "))}


def _bare(link: str) -> str:
    return link.rstrip(".,;:!?'’*")
