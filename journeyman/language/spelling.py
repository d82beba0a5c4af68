"""Forms of one English word that a stemmer leaves apart."""

import re

# Forms that are as often another word (left, saw, bit, rose, lay) are not here.
_IRREGULAR = """
become became, begin began begun, break broke broken, bring brought, build built, buy bought, catch caught,
child children, choose chose chosen, come came, deal dealt, draw drew drawn, drink drank, drive drove driven,
eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, find found, fly flew flown,
forget forgot forgotten, freeze froze frozen, get got gotten, give gave given, go goes went gone, grow grew grown,
hear heard, hide hid hidden, hold held, keep kept, know knew known, lead led, learn learnt, lend lent, lose lost,
make made, man men, mean meant, meet met, pay paid, rewrite rewrote rewritten, ride rode ridden, run ran, say said,
see seen, seek sought, sell sold, send sent, show shown, sing sang sung, sit sat, sleep slept, speak spoke spoken,
spend spent, stand stood, steal stole stolen, stick stuck, swim swam, take took taken, teach taught, tell told,
think thought, throw threw thrown, understand understood, wear wore worn, withdraw withdrew withdrawn,
woman women, write wrote written
"""
_PLAIN = {form: plain for plain, *forms in map(str.split, _IRREGULAR.split(",")) for form in forms}
_BRITISH = [
    (re.compile(pattern), american)
    for pattern, american in [
        (r"(?<=\w{3})our(?=(?:s|ed|ing|ites?|able|ful|al|hoods?)?$)", "or"),
        (r"(?<=\w{3}[iy])s(?=(?:e|es|ed|ers?|ing|ations?)$)", "z"),
        (r"(?<=\w\w[bt])re(?=s?$)", "er"),
        (r"(?<=\w{3})ogue(?=s?$)", "og"),
        (r"(?:(?<=lic)|(?<=def)|(?<=off))ence(?=s?$)", "ense"),
        (r"(?<=gram)me(?=s?$)", ""),
    ]
]


def usual(word: str) -> str:
    """Questions and texts both pass through here, so the result need only be the same, and not be a word."""
    for pattern, american in _BRITISH:
        word = pattern.sub(american, word)
    return _PLAIN.get(word, word)
