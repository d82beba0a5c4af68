"""What a model has been shown in one turn, and holding its final text to that."""

import re

from journeyman.graph.records.conversations import Citation
from journeyman.language.messages import say
from journeyman.language.passages import flat
from journeyman.language.terms import terms
from journeyman.work.ability import Said

_MARK = re.compile(r"\[(\d{1,3})\]")
_MARKS = re.compile(r"((?:[ ,]?\[\d{1,3}\]){1,20})")
_QUOTED = re.compile(r"[“\"]([^“”\"]+)[”\"]")
_TAIL = r"[^\s<>\"“”\\)\]]"
# Mail and chat programs make links of bare host names and addresses too.
_LINK = re.compile(
    rf"\b[a-z][a-z0-9+.-]{{0,30}}://{_TAIL}+|\b(?:mailto|tel|data|javascript):{_TAIL}+|(?<=\]\()[^\s)]+"
    rf"|(?<![\w.+@-])(?:[\w.+-]+@)?(?:(?:[\w-]+\.)+[^\W\d_]{{2,}}|\d{{1,3}}(?:\.\d{{1,3}}){{3}})(?:[/?#:]{_TAIL}*)?",
    re.IGNORECASE,
)


class ShownToModel:
    def __init__(self, given: str) -> None:
        self._given = given
        self._links = _links_in(given)
        self._own_links: set[str] = set()
        self._citations: list[Citation] = []

    def wrote(self, arguments: str) -> None:
        """A link that the model made up is still its own when a tool or a bot says it back."""
        self._own_links |= _links_in(arguments)

    def read(self, said: Said) -> str:
        """The text for the model, with its sources numbered throughout the turn."""
        before, own = len(self._citations), range(1, len(said.citations) + 1)
        self._citations += said.citations
        self._links |= _links_in(said.text) - self._own_links
        return _MARK.sub(lambda mark: f"[{int(mark[1]) + before}]" if int(mark[1]) in own else mark[0], said.text)

    def fault_in(self, text: str) -> str | None:
        """It catches a source, a quote or a figure that was made up, and not every misreading."""
        *pieces, _ = _MARKS.split(text)
        for before, marks in zip(pieces[::2], pieces[1::2], strict=True):
            numbers = [int(number) for number in _MARK.findall(marks)]
            if not all(0 < number <= len(self._citations) for number in numbers):
                return f"No tool gave you the source {marks.strip(' ,')}."
            claim = re.split(r"\n|(?<=[.!?]) (?=[A-Z])(?![^“]*”)", before.strip())[-1]
            if not self._supports([self._citations[number - 1] for number in numbers], claim):
                return f"The source {marks.strip(' ,')} doesn't say that. Keep to its words and figures."
        return None

    def reply(self, text: str) -> Said:
        """With the sources that it cites, and no link that it wasn't shown."""
        cited = list(dict.fromkeys(int(number) for number in _MARK.findall(text)))
        text = _LINK.sub(self._if_shown, _MARK.sub(lambda mark: f"[{cited.index(int(mark[1])) + 1}]", text))
        return Said(text=text.strip(), citations=tuple(self._citations[number - 1] for number in cited))

    def _supports(self, sources: list[Citation], claim: str) -> bool:
        quotes = flat(" ".join(each.quote for each in sources))
        about = [f"{each.author} {each.subject} {each.space_name} {_dated(each)}" for each in sources]
        figures = _figures(" ".join([quotes, self._given, *about]))
        return (
            bool(set(terms(claim)) & set(terms(quotes)))
            and all(flat(quoted).rstrip(".,") in quotes for quoted in _QUOTED.findall(claim))
            and _figures(re.sub(r"^\d{1,2}[.)] ", "", claim)) <= figures
        )

    def _if_shown(self, found: re.Match[str]) -> str:
        link = _bare(found[0])
        return found[0] if link in self._links else say("link_removed") + found[0][len(link) :]


def _links_in(text: str) -> set[str]:
    return {_bare(each) for each in _LINK.findall(text.replace("\\n", " "))}


def _bare(link: str) -> str:
    return link.rstrip(".,;:!?'’*")


def _figures(text: str) -> set[str]:
    return {word.lower() for word in re.findall(r"\w+", text) if re.search(r"\d", word)}


def _dated(source: Citation) -> str:
    return f"{source.time.day} {source.time:%F}" if source.time else ""
