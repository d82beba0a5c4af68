"""Text that software adds to a message: legal notices, list footers and "Sent from" lines."""

import re
from collections.abc import Iterator

from journeyman.mailbox.reading.quotes import RULE

_STOCK_LINE = re.compile(
    r"(?:sent (?:from|via|with|using) (?:my |the |a )?(?:[\w&-]+ ){0,3}?(?:i?phone|ipad|android|blackberry"
    r"|samsung|galaxy|mobile|smartphone|tablet|outlook|mail for windows|yahoo mail|gmail|proton ?mail)\b.{0,50}"
    r"|(?:get|download) outlook for \w+.{0,60}|von meinem .{2,40} gesendet\.?|gesendet von meinem .{2,40}"
    r"|envoyé (?:de|depuis) mon .{2,40}|enviado (?:desde mi|do meu) .{2,40}|inviato da (?:il mio )?i(?:phone|pad)"
    r"|(?:verstuurd|verzonden) vanaf mijn .{2,40}|skickat från min .{2,40}|iphoneから送信|发自我的.{2,20}"
    r"|\W{0,4}please consider the environment before printing.{0,40}"
    r"|\[(?:cid:|image:)[^\]]*\]|-----begin pgp signed message-----|hash: sha\d+)",
    re.I,
)
_FOOTER = re.compile(
    r"to unsubscribe(?:,| from this (?:list|group|mailing))|for additional commands, e-?mail|unsubscribe ?(?::|<?http)"
    r"|you (?:have )?(?:received|are receiving) this (?:message |e-?mail |mail )?because you(?: are|['’]re| have)? "
    r"(?:subscribed|signed up|opted|were mentioned|commented)"
    r"|to view this discussion (?:on the web )?visit|view this message in context:|sent from the .{3,80} mailing list"
    r"|sent from: http|[\w.-]+ mailing list(?: --)? \S+(?:@| at )\S+"
    r"|this (?:message|e-?mail) has been (?:checked|scanned) (?:for virus|by)"
    r"|this message was sent by atlassian jira|do you yahoo!\?"
    r"|get your free download of msn|reply to this e-?mail directly|-----begin pgp signature-----"
    r"|(?:caution|warning|external(?: e-?mail)?)\W{1,4}this (?:e-?mail|message) (?:originated|came|is) from outside",
    re.I,
)
_THIS_MESSAGE = re.compile(
    r"\b(?:this|the) (?:e-?mail|electronic|message|communication|transmission|information)"
    r"|\bdiese (?:e-?mail|nachricht)|\bce (?:message|courriel|mail)|\beste (?:mensaje|correo|e-?mail)|\besta mensagem"
    r"|\bquest[oa] (?:messaggio|e-?mail)|\bdit (?:bericht|e-?mail)|\bdeze e-?mail",
    re.I,
)
_THIS_ONE = re.compile(r"\b(?:this|diese|ce|est[ae]|quest[oa]|dit|deze|e-?mail|sender)\b", re.I)
_FIRST_PERSON = re.compile(r"\bI(?: [a-z]|['’](?:m|ve|d|ll)\b)|\b[Ii]ch\b|\b[Jj]['’]ai\b")
"""A notice speaks for a company, and never as one person."""
_LEGAL_SIGNS = [
    re.compile(sign, re.I)
    for sign in (
        r"confiden[tcz]i[ae]l|vertraulich|vertrouwelijk|riservat|proprietary",
        r"privileged|rechtlich geschützt|legally protected|privilegiad",
        r"(?:intended|named) (?:recipient|addressee)|(?:intended|meant) (?:only|solely|exclusively|for the)"
        r"|sole use|adressat|destinata(?:ire|rio)|destinatário|geadresseerde",
        r"(?:received?|reached)\b.{0,50}(?:in error|by mistake)|irrtümlich|par erreur|por (?:error|engano)|per errore"
        r"|abusievelijk",
        r"(?:notify|contact|tell|inform|advise) the sender|den absender|l['’]expéditeur|al remitente|mittente|afzender",
        r"prohibited|unauthori[sz]ed|unlawful|nicht gestattet|unbefugt|interdite?|prohibid|vietat",
        r"(?:no|any) (?:liability|responsibility)|(?:views|opinions) (?:expressed|presented)|virus",
    )
]
_LEGAL_HEADING = re.compile(
    r"\W{0,40}(?:(?:legal |e-?mail )?disclaimer|confidentiality(?: notice| note| statement)?"
    r"|(?:important|legal) notice)\W{0,40}",
    re.I,
)


def without_footers(lines: list[str]) -> list[str]:
    kept: list[str] = []
    in_notice = False
    for paragraph in _paragraphs([line for line in lines if not _STOCK_LINE.fullmatch(line.strip()[:200])]):
        if not paragraph[0].strip() or RULE.fullmatch(paragraph[0].strip()):
            kept += paragraph
            continue
        start = _footer_start(paragraph, in_notice, first=not any(line.strip() for line in kept[-50:]))
        in_notice = start is not None
        kept += paragraph[:start]
        while in_notice and kept and _is_trimming(kept[-1].strip()):
            kept.pop()
        kept += [""] if in_notice else []
    return kept


def _is_trimming(text: str) -> bool:
    return text in ("", "--", "---") or bool(RULE.fullmatch(text) or _LEGAL_HEADING.fullmatch(text))


def _paragraphs(lines: list[str]) -> Iterator[list[str]]:
    """Split lines into paragraphs. Each blank line and each rule is one by itself."""
    paragraph: list[str] = []
    for line in lines:
        if line.strip() and not RULE.fullmatch(line.strip()):
            paragraph.append(line)
            continue
        yield from filter(None, (paragraph, [line]))
        paragraph = []
    if paragraph:
        yield paragraph


def _footer_start(paragraph: list[str], in_notice: bool, *, first: bool) -> int | None:
    texts = [" ".join(line[:3000].split()) for line in paragraph]
    for n in range(max(0, len(texts) - 30), len(texts)):
        if _FOOTER.match(" ".join(texts[n : n + 2]).lstrip("*-_ ")):
            return n
    whole = " ".join(texts[-40:])[-4000:]
    if len(whole) < 60 or not (in_notice or _THIS_MESSAGE.search(whole)):
        return None
    signs = sum(bool(sign.search(whole)) for sign in _LEGAL_SIGNS)
    # People also write "this message is confidential", most of all at the start, so one sign is never enough.
    is_about_itself = in_notice or _THIS_ONE.search(whole)
    if signs < (2 if is_about_itself and not first else 3) or whole.endswith("?") or _FIRST_PERSON.search(whole):
        return None
    for n, text in enumerate(texts[:-1] if not in_notice else []):
        if _THIS_MESSAGE.search(text) or _LEGAL_HEADING.fullmatch(text) or any(s.search(text) for s in _LEGAL_SIGNS):
            return n
    return 0 if in_notice else len(texts) - 1
