"""The automatic numbers of lists and clauses, which a word processor shows and doesn't store."""

_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}
_FORMS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I", "decimalZero": "01"}


def numeral(number: int, form: str) -> str:
    """Write a number in a form that is named as in Word, or by its first number as in OpenDocument and HTML."""
    form = _FORMS.get(form, form)
    if form not in ("a", "A", "i", "I") or not 0 < number < 4000:
        return str(number).zfill(2 if form == "01" else 1)
    text = ""
    if form in "aA":
        text = chr(ord("a") + (number - 1) % 26) * ((number - 1) // 26 + 1)
    else:
        for letters, value in _ROMAN.items():
            count, number = divmod(number, value)
            text += letters * count
    return text.upper() if form.isupper() else text


def count(counters: dict[int, int], level: int, start: int) -> None:
    """Count one item, and start the levels below it again."""
    counters[level] = counters.get(level, start - 1) + 1
    for deeper in [each for each in counters if each > level]:
        del counters[deeper]
