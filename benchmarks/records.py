"""Prints a random sample of the records that the rules find in a mail archive, for someone to read and judge.

python benchmarks/records.py ARCHIVE [--size 50] [--seed 1]
"""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from journeyman.memory.extraction.rules import note

from harness.archives import read_archive
from journeyman.language.passages import flat
from journeyman.mailbox.letter import Letter
from journeyman.mailbox.reading.cleaning import clean
from journeyman.memory.extraction.notes import Message, Note


def threads(archive: Path) -> Iterator[list[Message]]:
    dated = [(each.time, each) for each in read_archive(archive) if isinstance(each, Letter) and each.time]
    roots: dict[str, str] = {}
    found: defaultdict[str, list[Message]] = defaultdict(list)
    for time, letter in sorted(dated, key=lambda pair: pair[0]):
        if letter.kind == "person" and letter.ref not in roots:
            first = (*letter.parents, letter.ref)[0]
            root = roots[letter.ref] = next((roots[ref] for ref in letter.parents if ref in roots), first)
            text = clean(letter.body, letter.sender).text if letter.is_mail else letter.body
            author = letter.sender.name or letter.sender.email
            found[letter.thread or root].append(Message(letter.ref, author, time, letter.subject, text))
    yield from found.values()


def shown(found: Note, message: Message, thread: list[Message]) -> str:
    lines = [f"{found.kind} | {message.subject} | {message.author}, {message.time:%a %d %b}"]
    if found.asked:
        ref, (start, end) = found.asked
        lines += [f"after: {flat(each.text[start:end])}" for each in thread if each.id == ref]
    lines.append(flat(message.text[slice(*found.span)]))
    if found.owner:
        lines.append(f"owner: {found.owner}, due: {found.due}")
    return "\n    ".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path)
    parser.add_argument("--size", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    records = [
        (found, message, thread)
        for thread in threads(options.archive)
        for at, message in enumerate(thread)
        for found in note(message, thread[:at])
    ]
    print(len(records), "records:", dict(Counter(found.kind for found, _, _ in records)))
    sample = random.Random(options.seed).sample(records, min(options.size, len(records)))
    for number, record in enumerate(sample, 1):
        print(f"{number}. {shown(*record)}")


if __name__ == "__main__":
    main()
