"""Decisions, procedures and facts: what one sentence states, told by its form."""

from journeyman.graph.records.knowledge import RecordKind
from journeyman.language.terms import terms
from journeyman.memory.extraction.facts import holds_under_condition, is_fact
from journeyman.memory.extraction.forms import ORDER, form
from journeyman.memory.extraction.prose import LINK, is_conditional
from journeyman.memory.extraction.reports import is_report

_DECIDERS = r"(?:we|the \w+(?: \w+)?|management|everyone|(?-i:[A-Z]\w+)|I(?!\S* chose))"
_DECISION = form(
    rf"""\b{_DECIDERS}(?:'ve| have| has| had)?(?: (?:now|all|both|finally|just|also|therefore|unanimously))?
      [ ](?:decided|agreed(?! with (?:you|me|him|her|them|that))|chose|chosen|settled on|opted|voted (?:to|for|against)
      |approved|signed off|ruled out)\b
    |\bit(?:'s| is| was| has been) (?:decided|agreed)\b
    |^(?:final )?(?:decision|decided|agreed|resolved) ?:
    |\b(?:the|our) (?:final )?(?:decision|consensus) (?:is|was)(?: to| that|:)
    |\b(?:is|are|was|were|has been|have been) (?:now )?(?:approved|signed off|called off|postponed)\b(?! by default)
    |^decision (?:from|of|at|on) [^:]{{1,40}}:
    |^(?:\w+[,:.] |after [^,]{{1,40}}, )?we(?:'re| are|'ll| will)(?: now)?
      [ ](?:go(?:ing)? (?:ahead )?with|stick(?:ing)? (?:with|to)
      |stay(?:ing)? with|standardi[sz](?:e|ing) on|dropping|no longer
      |(?:switch|switching|moving|pushing|postponing) (?:\S+ ){{0,4}}(?:to|from|until))\b
    |^(?:\w+, )?(?:let's (?:go|stick) with|we(?:'ll| will)(?: now)? (?:buy|use)\b)
    |^(?:from now on|going forward|effective immediately)\b|^we\b.*\bfrom now on\b
    |^(?:(?:as |since )?there (?:were|are) |hearing |with )?no objections?[,:] (?:so )?(?:I|we|\w+ing)\b"""
)
_UNDECIDED = form(
    r"""(?:\b(?:not|never|nobody|no one|nothing|none|neither|no(?! objection))|n't)(?: \w+){0,3}
      [ ](?:decided|decision|agreed|chosen|approved|settled|signed)\b
    |\b(?:(?:once|when|until|that) (?:\w+(?:'ve)? ){1,4}|(?:after|before) we(?:'ve| have)? )(?:decided
    |agreed|chosen|approved)\b
    |\b(?:as|what) (?:we |was )?(?:decided|agreed)\b|\byet\b
    |(?<!we )(?<!have )(?<!'ve )(?<!was )(?<!is )agreed that\b|\b(?:almost|nearly) (?:decided|agreed)"""
)
_DO = (
    rf"(?:(?:please|just|first|simply|always|never|you (?:need to|have to|must|can)(?: just| simply)?) )?(?:{ORDER})\b"
)
_PROCEDURE = form(
    rf"""^(?:in order )?to (?!be\b|me\b|my\b|clarify|summari[sz]e|sum\b|answer|recap
      |add to\b)\w+ [^,:]{{3,100}}[,:] {_DO}
    |^(?:if|when|whenever|before|after|in case of) (?!you(?:'re| are)? (?:want|like|have|need|can|interested)\b)
      [^,]{{8,140}}, (?:then |please )?(?:(?:always|never|first) )?(?:{ORDER})\b(?! (?:me|us|is|was)\b)
    |^(?:always|never) (?:{ORDER})\b
    |^(?:{ORDER}) (?:each|every)\b
    |^(?:as a workaround,?|workaround:) {_DO}
    |^the (?:\w+ )?(?:procedure|process|way|workaround|steps?) (?:to|for) .{{3,80}} (?:is|are)(?: to\b|:)"""
)
_STEPS = form(r"^(?:to \w+ |how to |here(?:'s| is) how )|\b(?:steps|procedure|checklist|instructions) (?:to|for)\b")
_UNMARKED_QUESTION = form(r"^(?:how|what|why|who|is|are|does|did|do|can|has|have|will) (?!not\b|to\b)")
_DIGEST = form(r"\b[0-9a-f]{32,}\b")
_FEWEST_TERMS, _MOST_WORDS = 3, 50


def kind_stated(text: str) -> RecordKind | None:
    text = LINK.sub("LINK", text).strip("*_")
    if len(terms(text)) < _FEWEST_TERMS or text.count(" ") > _MOST_WORDS or _UNMARKED_QUESTION.match(text):
        return None
    if _DIGEST.search(text):  # a checksum is for a program to compare
        return None
    if _PROCEDURE.match(text) or (text.endswith(":") and _STEPS.search(text)):
        return "procedure"
    if holds_under_condition(text):
        return "fact"
    if is_conditional(text):
        return None
    if _DECISION.search(text):
        return None if _UNDECIDED.search(text) else "decision"
    return "fact" if is_fact(text) or is_report(text) else None
