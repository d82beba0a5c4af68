"""Whether a person wrote a message. Taking a machine for a person starts a loop; the reverse ignores a colleague."""

import re

from journeyman.mailbox.letter import Kind, Party
from journeyman.mailbox.reading.headers import Headers
from journeyman.mailbox.reading.mime import Part

_DELIVERY_REPORTS = {"message/delivery-status", "message/global-delivery-status"}
_OTHER_REPORTS = {"multipart/report", "message/disposition-notification", "message/feedback-report"}
_DAEMON = re.compile(r"mail(?:er)?[-_.]?daemon|microsoftexchange[0-9a-f]{32}")
_BOUNCE_SUBJECT = re.compile(
    r"(?:undeliverable|unzustellbar|non remis|no se puede entregar|non recapitabile|onbestelbaar|returned mail) ?:"
    r"|undeliver(?:ed|able) (?:mail|message)|delivery status notification|mail delivery (?:failed|failure)"
    r"|failure notice$|delivery (?:has )?fail(?:ed|ure)$",
    re.I,
)
_NO_REPLY = re.compile(
    r"(?:.*[-_.+])?(?:no[-_.]?reply|do[-_.]?not[-_.]?reply|ne[-_.]?pas[-_.]?repondre|no[-_.]?responder)(?:[-_.+\d].*)?"
    r"|(?:notifications?|notify|alerts?|automailer|autoreply|bounces?|cron|daemon)(?:\+.*)?|.*-bounces"
)
_ABSENT = (
    r"out of (?:the )?office|ooo|abwesend|abwesenheit|absence|absente?(?: du bureau)?|fuera de la oficina"
    r"|fuori (?:sede|ufficio)|afwezig|ausente|frånvaro|fravær"
)
_AUTOMATIC_SUBJECT = re.compile(
    r"(?:\[[^\]]{1,40}\] ?){0,3}(?:"
    r"(?:automatic reply|automated (?:reply|response)|auto(?:matic)?[- ]?(?:reply|response)|auto|autosvar"
    r"|out of (?:the )?office(?: auto ?reply| reply)|automatische antwort|abwesenheitsnotiz|réponse automatique"
    r"|respuesta automática|risposta automatica|resposta automática|automatisch antwoord|automatiskt? svar"
    r"|automaattinen vastaus|odpowiedź automatyczna|automatická odpověď|otomatik yanıt|автоматический ответ|автоответ"
    r"|自動応答|自動返信|自动回复|自动答复|自動回覆|자동 회신|read receipt|return receipt(?: \(displayed\))?)"
    r" ?(?:[:：]|- |$)"
    rf"|(?:{_ABSENT}) ?[:-]? ?(?:re|aw|sv):|\[auto[- ]?(?:reply|response)\])",
    re.I,
)
# People start subjects with these words too, so they count only with a second sign.
_ABSENCE_SUBJECT = re.compile(rf"\b(?:{_ABSENT}|away|vacation|holiday|leave|urlaub|congés?|vacaciones)\b", re.I)
_RECEIPT_SUBJECT = re.compile(
    r"(?:accepted|declined|tentative(?:ly accepted)?|read|not read|delivered|zugesagt|abgelehnt|angenommen|gelesen"
    r"|mit vorbehalt|acceptée?|refusée?|lu|aceptad[oa]|rechazad[oa]|leído|accettato|letto|geaccepteerd|gelezen) ?:",
    re.I,
)
_RECEIPT_TEXT = re.compile(
    r"\A\s*+(?:\Z|your message|ihre nachricht|votre message|el mensaje)|has (?:accepted|declined) this invitation", re.I
)
_ABSENCE_TEXT = re.compile(
    r"\bI(?: am|['’]m| will be|['’]ll be) (?:currently |now )?(?:out of (?:the )?office|away|on (?:\w+ )?"
    r"(?:leave|vacation|holiday))|\b(?:ich bin|bin ich)\b[^\n]{0,80}(?:nicht im (?:büro|haus)|abwesend|außer haus"
    r"|im urlaub|nicht erreichbar)|je (?:suis|serai) (?:actuellement )?(?:absente?|en congés?)"
    r"|est(?:oy|aré) (?:fuera de la oficina|ausente|de vacaciones)|(?:sono|sarò) (?:fuori (?:ufficio|sede)|assente)"
    r"|ik ben [^\n]{0,60}afwezig|est(?:ou|arei) (?:ausente|de férias)|不在にして",
    re.I,
)
_UNATTENDED = re.compile(
    r"(?:limited|no|intermittent|without) (?:access to (?:my )?e-?mail|e-?mail access)|(?:up)?on my return"
    r"|when I (?:return|am back)|not be(?:ing)? (?:read|forwarded|monitored)|(?:urgent|immediate)[^\n]{0,80}contact"
    r"|dringenden fällen|nicht (?:weitergeleitet|gelesen)|meiner rückkehr|cas d['’]urgence|mon retour|mi regreso"
    r"|asuntos? urgentes?|mio rientro|dringende (?:zaken|vragen)",
    re.I,
)
_SAYS_SO = re.compile(
    r"^\W{0,5}this (?:is an? (?:automat\w+|auto)[- ](?:generated )?(?:reply|response|message|e-?mail|notification)"
    r"|(?:message|e-?mail) (?:was|is|has been) (?:automatically generated|(?:generated|sent) automatically))",
    re.I | re.M,
)


def is_bounce(message: Part, sender: Party, subject: str) -> bool:
    headers, local = message.headers, sender.email.partition("@")[0]
    by_machine = local in ("postmaster", "") or headers.first("return-path") == "<>" or _declared_automatic(headers)
    return (
        any(part.type in _DELIVERY_REPORTS for part in message.walk())
        or headers.parameter("content-type", "report-type").lower() == "delivery-status"
        or headers.has("x-failed-recipients")
        or bool(_DAEMON.fullmatch(local or sender.name.lower()))
        or (bool(_BOUNCE_SUBJECT.match(subject)) and (by_machine or bool(_NO_REPLY.fullmatch(local))))
    )


def via_list(headers: Headers) -> bool:
    """Tell whether a message came through a list that takes posts, and so not a newsletter or announcement list."""
    return headers.keyword("list-post") not in ("", "no")


def kind_of(message: Part, sender: Party, subject: str, own: str) -> Kind:
    """Classify a message that is no bounce. `own` is the sender's own words."""
    headers = message.headers
    if _declared_automatic(headers) or _AUTOMATIC_SUBJECT.match(subject) or any(map(_is_notice, message.walk())):
        return "automatic"
    if not via_list(headers) and (
        headers.has("list-unsubscribe", "list-id", "x-campaign", "x-campaignid", "x-campaign-id")
        or headers.keyword("precedence") in ("bulk", "list", "junk")
    ):
        return "bulk"
    if (
        headers.first("return-path") == "<>"
        or headers.keyword("x-auto-response-suppress") == "all"
        or _NO_REPLY.fullmatch(sender.email.partition("@")[0])
        or _reads_as_automatic(subject, own)
    ):
        return "automatic"
    return "person"


def _declared_automatic(headers: Headers) -> bool:
    return (
        any(not re.match(r"no\b|$", value, re.I) for value in headers.all("auto-submitted"))
        or headers.has("x-autorespond", "x-autoresponder", "x-ms-exchange-inbox-rules-loop-autoreply", "x-cron-env")
        or headers.keyword("x-autoreply") not in ("", "no", "false")
        or "auto_reply" in (headers.keyword("precedence"), headers.keyword("x-precedence"))
    )


def _is_notice(part: Part) -> bool:
    if part.type != "text/calendar":
        return part.type in _OTHER_REPORTS
    # A calendar file that a person attaches has no method, or is published. Invitations and answers have one.
    method = part.headers.parameter("content-type", "method").upper()
    return method in ("REQUEST", "REPLY", "CANCEL", "COUNTER") or b"\nMETHOD:REPLY" in part.content()[:2048]


def _reads_as_automatic(subject: str, own: str) -> bool:
    if _RECEIPT_SUBJECT.match(subject) and _RECEIPT_TEXT.search(own[:300]):
        return True
    if len(own) > 1500 or re.search(r"[?？](?:\s|$)", own):  # someone who asks is waiting for an answer
        return False
    absent = _ABSENCE_TEXT.search(own[:300])
    return bool(_SAYS_SO.search(own) or (absent and (_UNATTENDED.search(own) or _ABSENCE_SUBJECT.match(subject))))
