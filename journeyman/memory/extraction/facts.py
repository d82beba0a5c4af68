"""Sentences that say something lasting about a named thing: a rule, a value, a behaviour or a change."""

from itertools import islice

from journeyman.language.dates import WEEKDAY
from journeyman.language.terms import terms
from journeyman.memory.extraction.forms import EXACT, ORDER, form

_VALUE = rf"(?:[$€£]?\d|\S+@\S|{WEEKDAY}|(?-i:[A-Z])|(?:two|three|four|five|six|ten|twelve|thirty|noon|midnight)\b)"
_WHERE = (
    r"(?: (?:on|at|in|from|to|for|until|by|every|between|under|since|about|up to))?"
    r"(?: (?:the|room|bay|port|week|version|dock))?"
)
_CHANGED = (
    "moved|migrated|renamed|replaced|released|retired|deprecated|discontinued|upgraded|raised|lowered|merged|fixed|"
    "removed|published|deployed|switched|changed|finished|completed|resolved|introduced|signed"
)
_SUBJECT = r"^(?P<subject>(?:\S+ ){1,12}?)(?:(?:now|only|also|currently|always|still|never) )?"
_RULE_OR_VALUE = form(
    rf"""{_SUBJECT}(?:
      (?:must(?! have| be (?:a|an|some\w*|wrong|joking|mistaken)\b)|(?:has|have) to be|may only|may not
        |(?:is|are) (?:not |only )?(?:required|allowed|forbidden|banned|mandatory))\b
      |(?:is|are) (?:responsible for|in charge of|(?:owned|run|managed|supplied|maintained) by|deprecated|no longer)\b
      |(?:requires|allows|forbids|prohibits|owns|supplies|looks after|reports to|defaults to)\b
      |(?:wants|needs|expects) (?:every|all|each)\b|needs? (?:\S+ ){{0,3}}(?:approval|sign-off|permit)\b
      |(?:is|are|will be)(?: now| currently)?(?: (?:due|held|kept|stored|located|hosted|based|open|closed|valid|limited
        |capped|fixed|set|paid|scheduled|tracked|published|documented|sent|collected|delivered))?{_WHERE} {_VALUE}
      |(?:is|are) (?:(?:kept|stored|located|hosted|held) (?:in|at|on)\b|on the (?:first|second|third|last)|our \w)
      |(?:costs?|charges?|asks|pays?|takes|holds|lasts|weighs|opens?|closes?|starts|ends|expires?|runs?|listens|leaves
        |arrives|go(?:es)? live|moves?|lives?|comes?|ships|meets|renews|rises|(?:has |have )?(?:changed|moved))
        {_WHERE} {_VALUE}
      |(?:delivers|collects|inspects|services|visits|cleans) (?:\S+ ){{0,4}}(?:every \w+|on {WEEKDAY}s)\b
      |go(?:es)? (?:back )?(?:to|into)\b
      |(?:has|have) (?:now )?been (?:{_CHANGED})\b
      |(?:is|are) (?:all )?now (?:live|available|read-only|closed|open|enabled|disabled|on|at|in)\b)"""
)
# These verbs fit any passing remark too, so the sentence has to name something exactly.
_BEHAVIOUR = form(
    rf"""{_SUBJECT}(?:
      (?:uses|supports?|requires?|depends? on|provides|contains|includes|replaces|ignores|generates|produces|accepts
        |rejects|points to|(?:(?:does|do|will) not|doesn't|don't|won't) (?:support|allow|accept|include|cover|run on)
        |will (?:support|require|replace|now \w+)|(?:can|will) no longer \w+|(?:can only|cannot) be \w+ed)\b
      |(?:is|are|was|were|will be)(?: now)? (?:{_CHANGED}|available (?:at|from|on|in|since)(?! a )|marked
      |part of|used (?:to|for)|made (?!by)|blocked (?:on|by)|caused by|unique|called|named
        |(?:in)?compatible|thread-safe|(?:not |only )?supported|based on)\b
      |is an? (?:\w+ )?(?:tool|library|plugin|service|wrapper|system|supplier|customer|client|company|subsidiary)\b)"""
)
_OUR_WAY = form(
    rf"""^we (?:now |currently |always |only |still )?(?:buy|order|rent|lease|use|pay|charge|ship|store
      |host|bill|invoice
      |bank|deploy|source|meet|open|close|get our) .{{0,60}}?(?<![\w-]){_VALUE}
    |^(?:I|we)(?:'ve| have)?(?: just| now)? (?:set|{_CHANGED}) (?:(?:the|our) .{{3,60}} (?:to|into) {_VALUE}
      |(?:\S+ ){{0,4}}(?-i:[A-Z]{{2,}}-\d|v?\d+\.\d))
    |^we(?:'ve| have)? (?:solved|fixed|closed|shipped|sold|hired) \d
    |^this is the (?:first|initial|last|final) (?:release|version|edition|delivery|order) of\b
    |\bwe now have \d|\bannounce the (?:\w+ )?(?:release|launch|opening) of\b"""
)
_LIMIT = form(
    r"""^(?:currently,? )?it(?:'s| is) (?:currently )?(?:not possible|impossible|forbidden|mandatory|not allowed) to\b
    |^if (?!we\b|you\b)[^,]{8,160}, ?(?:\w+ ){1,4}(?:will now|must(?! have)|(?:has|have) to be|(?:is|are) required)\b"""
)
_LABELLED = form(r"^(?P<label>[a-z][\w()'-]*(?: [\w()'-]+){1,4}) ?: (?!.*LINK)(?:\S+ ){0,2}\S*[\d@]\S*(?: \S+){0,2}$")
# "The assembly point is the car park": a short sentence that only says which thing fills a role.
_EQUATION = form(
    r"""^(?P<subject>(?:the|our) (?:[\w'-]+ ){2,5})(?:is|are)(?: now)?
      (?: (?:in|at|on|by|behind|under|next to))? the(?: [\w-]+){1,4}\.?$"""
)
_OPINION = form(
    r"""\b(?:best|worst|better|worse|same|only|real|right|wrong|hard\w*|easy|easiest|good|bad|funny|big\w*|most|least
    |problem|issue|thing|way|one|key(?=\.?$)|part)\b"""
)
# Talk about the discussion, one reader or one run of a program is over by tomorrow.
_PASSING = form(
    r"""\b(?:I|we|you|your|my|me|us|there|what|how|why|who|where|when|while|as|once|now|that|which|can|will
      |not|do|does|did
    |just|please|let's|thanks|thank|sorry|yes|no|one|some|something|everything|nothing|anyone|someone|people|but|so|then
    |because|is|are|was|were|has|have|see|problem|issue|question
    |(?:the|main|whole|key|first|second|last|only) point|thing|reason|goal|aim|example|error|result|output
    |answer|plan|option|solution|case|difference|details|says?|said|claims?|to (?:be|make|\w+ the))\b
    |[\"“;]|\w[,:] |^(?:in|on|at|for|by|with|to|of) |'(?:ll|re|ve|m)\b|n't\b|\b(?:the|a|an|to|of|for|with
    |and|in|on) $"""
)
_VOICE = form(r"\b(?:your|I|my|me)\b|!$|\bin \d+ minutes|\[\d\]\W*$")
_BARE_ORDER = form(rf"(?:{ORDER}|see|try|look|make|get|let|ensure|merge|drop) (?:the|a|an|all|your|it|to)\b")
_ASIDE = form(r" \([^()]{1,60}\)| (?:is|was) \w+, (?:which|and)(?= )")
_JOINT = form(
    r": | because |, but (?:in \S+ \S+ )?|; | and (?=(?:\S+ ){1,6}(?:is|are) (?:required|mandatory|forbidden)\b)"
)
_OPENER = form(
    r"^(?:basically|actually|currently|today|now|by default|in (?:fact|short|summary)|as of \w+|(?:since"
    r"|within) (?:an? )?\S+),? "
)


def holds_under_condition(text: str) -> bool:
    """A limit or a changed behaviour stays a fact when the sentence says where it applies."""
    return bool(_LIMIT.search(text)) and not _VOICE.search(text)


def is_fact(text: str) -> bool:
    """Links are spelled LINK here."""
    if _OUR_WAY.search(text):
        return True
    if _VOICE.search(text) or _BARE_ORDER.match(text):
        return False
    if (labelled := _LABELLED.match(text)) and not _PASSING.search(labelled["label"]):
        return text[0].isupper()
    if (equated := _EQUATION.match(_ASIDE.sub("", text))) and not _PASSING.search(equated["subject"]):
        return not _OPINION.search(text)
    exact, text = EXACT.search(text), _ASIDE.sub("", text)
    # "The quotes are in: Oakline asks 11.40" states its fact after the colon, and a reason is a fact too.
    clauses = (_OPENER.sub("", text), *(text[joint.end() :] for joint in islice(_JOINT.finditer(text), 3)))
    forms = (_RULE_OR_VALUE, _BEHAVIOUR) if exact else (_RULE_OR_VALUE,)
    subjects = (found["subject"] for each in forms for clause in clauses if (found := each.match(clause)))
    return any((terms(subject) or subject in ("It ", "They ")) and not _PASSING.search(subject) for subject in subjects)
