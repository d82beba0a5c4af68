"""Recognises the line with which a mail program begins a forwarded message."""

import re

_LONGEST_MARK = 400
_FORWARD = re.compile(
    r"-{2,}+ ?(?:forwarded (?:message|by\b.*)|attached message|weitergeleitete nachricht|message transféré"
    r"|mensaje reenviado"
    r"|messaggio inoltrato|mensagem encaminhada|doorgestuurd bericht|vidarebefordrat meddelande|videresendt \w+"
    r"|пересылаемое сообщение|転送メッセージ|转发的?邮件)(?: from .*)? ?-*+"
    r"|(?:begin forwarded message|anfang der weitergeleiteten nachricht|début du message (?:réexpédié|transféré)"
    r"|inicio del mensaje reenviado|inizio messaggio inoltrato|begin doorgestuurd bericht) ?:",
    re.I,
)


def is_forward_mark(line: str) -> bool:
    return len(line) <= _LONGEST_MARK and _FORWARD.fullmatch(line.strip()) is not None
