"""Whether a text speaks to a worker, or only of it."""

import re

_GREETING = (
    r"hi|hello|hey|hiya|dear|(?:good )?(?:morning|afternoon|evening)|hallo|liebe[r]?|guten (?:tag|morgen)|moin"
    r"|bonjour|salut|ch[eè]re?|hola|ciao|olá|hej|hoi|beste"
)
_LEAD_IN = (
    r"also|and|but|so|ok|okay|now|please|finally|btw|ps|p\.s\.|oh|yes|no|sorry|meanwhile|question for|over to you"
)
_ASKING = (
    r"(?:can|could|would|will|do|did|have|are) (?:you|u|we)\b|please\b|pls\b|kindly\b|any (?:idea|chance|news|update)"
    r"|(?:what|when|where|why|how)\b|(?:who|which)\b[^.!\n]{0,200}\?|kannst du|können sie|bitte\b|peux-tu|pouvez-vous"
    r"|puedes\b|por favor"
)
_OTHER = r"(?-i:[A-ZÀ-Þ])[\w'’-]{1,30}|all|team|everyone"
_JOIN = r"(?:, ?| ?[&/+] ?|,? (?:and|und|et|y) )"
# "Wren, our assistant, has it" and "Wren, Bo and I met" speak of it.
_ABOUT = (
    rf"(?:our|my|the|an?|who|which|whose)\b[^,.?!\n]{{0,60}},|(?:(?:{_OTHER}), ){{0,4}}(?:{_OTHER}) and (?:I\b|\w+ \w)"
)


def addresses(own: str, name: str, email: str) -> bool:
    """`own` is the sender's own words, since a greeting in a quote calls nobody."""
    spellings = {name, *name.split()[:1], email, email.partition("@")[0]} - {""}
    if name.lower().startswith(("the ", "ai ")):
        spellings.discard(name.split()[0])
    if not spellings:
        return False
    called = "|".join(re.escape(each) for each in sorted(spellings, key=len, reverse=True))
    worker = rf"(?>{called})(?![\w@'’]|[.-]\w)"
    among = rf"(?:(?:{_OTHER}){_JOIN}){{0,4}}{worker}"
    others = rf"(?:{_JOIN}(?:{_OTHER})){{0,4}}"
    start = r"(?:^|[.!?;:] | [-–—] )"
    forms = (
        rf"(?<![\w.])@{worker}",
        rf"{start}(?:{_GREETING})(?: there)?,? (?:{worker}|{among}{others}(?: ?[,:.!?–—-]|$))",
        rf"{start}(?:(?:{_LEAD_IN}),? )?{worker}(?: ?[,:，、](?! ?(?:{_ABOUT}))| [-–—]| ?[–—]|--)",
        rf"\A{among}{others}[ ,:!?-]*$",
        rf"{start}{among}{others} ?[,:-]? (?:{_ASKING})",
        rf", {worker}(?:,? (?:{_ASKING})|, (?:if|for) )",
        rf"\b(?:you|your|please|thoughts|ideas?)\b[^.!?\n]{{0,200}}, {worker}(?:[.!]|$)",
        rf", {worker} ?\?",
        rf"{start}(?:many )?(?:thanks|thank you|danke|merci|gracias),? {worker}(?:[.!,]|$)",
    )
    text = "\n".join(" ".join(line.replace("*", "").split()) for line in own.strip().split("\n"))
    text = re.sub(r"(?<=[^\n]{50}[a-z])\n(?=\w)", " ", text)  # a wrapped line starts no sentence
    # Only the lines with a mention are searched, so a long message costs little.
    nearby = "\n".join(line for n, line in enumerate(text.split("\n")) if n == 0 or re.search(called, line, re.I))
    return any(re.search(form, nearby, re.I | re.M) for form in forms)
