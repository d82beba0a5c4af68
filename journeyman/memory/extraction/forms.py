"""Patterns for the forms that sentences take."""

import re

ORDER = (
    "add|apply|ask|attach|book|bring|call|change|check|choose|clean|clear|click|close|connect|copy|count|create|delete|"
    "disable|download|edit|email|empty|enable|enter|export|file|fill|follow|go|hold|import|include|inform|install|keep|"
    "label|leave|load|lock|log|mark|move|notify|open|pass|pay|phone|photograph|pick|place|plug|press|print|pull|push|"
    "put|quarantine|raise|reboot|record|reject|remove|replace|report|request|reset|restart|return|ring|run|save|scan|"
    "seal|select|send|set|sign|start|stop|store|submit|switch|take|tell|turn|type|unplug|update|upload|use"
    "|wait|wear|weigh|rinse|wash|wipe|dry|soak|mix|pour|insert|lift|wrap|pack|tighten|drain|visit|tap|swipe|contact"
)
"""Verbs that open an instruction."""

EXACT = re.compile(r"\d\.[\dx]|\b[A-Z]{2,}-\d|[a-z][A-Z]|\b\w+[.:_/]\w\w|\b\w+-\w+-\w|(?<=\w )(?!LINK)[A-Z]\w")
"""A version, a ticket, an identifier or a proper name."""


def form(pattern: str) -> re.Pattern[str]:
    """Laid out over lines, in any case. Unlike in a verbose pattern, a space within a line is meant."""
    return re.compile(re.sub(r"\n\s*", "", pattern), re.I)
