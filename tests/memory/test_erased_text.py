import textwrap
import unicodedata
from datetime import UTC, datetime

import pytest

from harness.office import at, letter
from harness.sample_documents import pdf
from journeyman.graph.records.erasure import Sealed, Tombstone
from journeyman.graph.records.memory import Source
from journeyman.graph.records.spaces import Space
from journeyman.mailbox.letter import Letter, Party
from journeyman.memory.erasure import erasing
from journeyman.memory.pipeline import sources
from journeyman.org import legal_holds
from tests.memory.test_forgetting import backed_up, files_with, restored

FIRST, SECOND = "We moved the archive to the Wibblequax depot.", "Its keys are with the night porter, Zorblat."
TEXT = f"{FIRST} {SECOND}"
HEAD = f"---------- Forwarded message ---------\nFrom: Cy <{at('cy')}>\nSubject: Archive\n\n"


def original():
    return letter("cy", "bo", TEXT, Message_ID="<moved@x>", Date="Mon, 2 Mar 2026 09:00:00 +0000")


def passed_on(how):
    wrapped = textwrap.fill(TEXT, 25)
    text = {
        "forwarded": HEAD + TEXT,
        "in part": HEAD + FIRST,
        "marked": HEAD + textwrap.indent(wrapped, "> > "),
        "quoted": "Cy wrote:\n" + textwrap.indent(wrapped, "> "),
        "pasted": wrapped.upper(),
    }.get(how, "")
    mail = letter("bo", "di", f"Mind the van.\n\n{text}", In_Reply_To="<moved@x>" if how == "forwarded" else None)
    if how == "attached mail":
        mail.add_attachment(original())
    if how == "attached file":
        mail.add_attachment(wrapped, filename="note.txt")
    return mail


async def erase(imported, source):
    receipt = await imported.office.do(erasing.delete_source, source.id)
    await imported.office.extract()
    return receipt


@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize(
    "how", ["forwarded", "in part", "marked", "quoted", "pasted", "attached mail", "attached file"]
)
async def test_erased_text_leaves_what_passes_it_on(imported, tmp_path, how, when):
    imported.put("a/1.eml", original())
    await imported.take("a")
    source = await imported.source(FIRST)
    imported.put("a/2.eml", passed_on(how))
    if when == "before":
        await imported.take("a")
    await erase(imported, source)
    await imported.take("a")
    assert (await imported.office.search("bo", "Wibblequax")).outcome == "empty"
    assert "Mind the van." in (await imported.office.search("bo", "van")).hits[0].text
    await imported.office.memory.do_upkeep()
    assert files_with(tmp_path, "Wibblequax") + files_with(tmp_path, "Zorblat") == []


@pytest.mark.parametrize("when", ["before", "after"])
async def test_erased_text_leaves_titles_and_subjects_and_copies_that_are_typeset_otherwise(imported, tmp_path, when):
    text = "Zoë Wibblequax has a confidential follow-up hearing."
    imported.put("a/1.eml", letter("cy", "bo", text, Date="Mon, 2 Mar 2026 09:00:00 +0000"))
    await imported.take("a")
    source = await imported.source(text)
    copies = [unicodedata.normalize("NFD", text), text.replace("-", "-\n> ")]
    copies += [text.replace("confi", f"confi{mark}") for mark in ("-\n", "\u00ad", "\u200b")]
    for number, copy in enumerate(copies):
        imported.put(f"a/{number}.txt", f"Note {number}.\n\n{copy}")
    imported.put("a/titled.md", f"# {text}\n\nMind the van.")
    imported.put("a/2.eml", letter("bo", "di", "Mind the step.", Subject=text))
    if when == "before":
        await imported.take("a")
    await erase(imported, source)
    await imported.take("a")
    assert (await imported.take("a"))["kept"] == 0 and len(await imported.sources()) == len(copies) + 2
    await imported.office.memory.do_upkeep()
    assert files_with(tmp_path, "Wibblequax") == []


async def test_erasing_a_forward_or_a_later_copy_leaves_the_original(imported):
    (
        imported.put("a/1.eml", original()),
        imported.put("a/2.eml", passed_on("forwarded")),
        imported.put("a/3.md", TEXT + " So."),
    )
    await imported.take("a")
    await erase(imported, await imported.source("van"))
    await erase(imported, await imported.source("So."))
    await imported.take("a")
    assert await imported.texts() == [TEXT]


async def test_a_hold_keeps_a_forward_as_it_was(imported):
    imported.put("a/1.eml", original()), imported.put("a/2.eml", passed_on("marked"))
    await imported.take("a")
    await imported.office.do(legal_holds.place, at("bo"), "Dispute")
    assert (await erase(imported, await imported.source(TEXT))).removed["quotes"] == 1
    assert "Wibblequax" in str(await imported.office.records(Sealed))
    assert "Wibblequax" not in str(await imported.texts())


@pytest.mark.parametrize("text", [TEXT, "Code 4471"])
async def test_a_document_is_barred_by_its_words_and_not_by_its_name(imported, text):
    imported.put("all/hr/case.md", text)
    await imported.take("all/hr")
    await erase(imported, await imported.source(text))
    imported.put("all/copy.txt", text.replace(" ", "\n"))
    assert (await imported.take("all"))["dropped_by"] == {"erased": 2}
    imported.put("all/hr/case.md", FIRST)
    await imported.take("all/hr")
    assert await imported.texts() == [FIRST]


async def test_adding_to_an_erased_document_brings_back_only_what_was_added(imported):
    imported.put("case.md", TEXT)
    await imported.take("case.md")
    await erase(imported, await imported.source(TEXT))
    imported.put("case.md", f"{FIRST} It is dry. {SECOND}")
    await imported.take("case.md")
    assert await imported.texts() == ["[erased]. It is dry. [erased]."]


async def test_a_few_common_words_are_not_cut_from_others(imported):
    imported.put("a/1.eml", letter("cy", "bo", "I agree.", Date="Mon, 2 Mar 2026 09:00:00 +0000"))
    await imported.take("a")
    await erase(imported, await imported.source("agree"))
    imported.put("a/2.eml", letter("di", "bo", text := f"I agree.\n\n{HEAD}And I agree that it is late."))
    await imported.take("a")
    assert await imported.texts() == [text]


async def test_what_an_older_release_erased_stays_barred_by_its_name_from_any_folder_above(imported):
    imported.put("all/hr/case.md", "Code 4471")
    await imported.take_without_paths("all/hr")
    id = (await imported.source("Code")).id

    def as_it_did(tx):
        tx.delete([id, f"ch_{id}"])
        erasing.forgetting.bar(tx, [id])

    await imported.office.catalog.write(as_it_did)
    assert [each.by_content for each in await imported.office.records(Tombstone)] == [False]
    assert [(await imported.take(name))["dropped_by"] for name in ("all/hr", "all")] == [{"erased": 1}] * 2


async def test_a_platforms_edit_does_not_bring_cut_text_back(firm):
    await firm.note("chat", "Ops", TEXT, "cy", time=datetime(2026, 3, 2, tzinfo=UTC))
    [source] = await firm.records(Source, space="sp_chat")
    await firm.note("chat", "Ops", f"See: {TEXT}", "bo", ref="2")
    await firm.do(erasing.delete_source, source.id)
    edit = Letter(ref="2", sender=Party(at("bo")), body=f"Look: {TEXT}", is_mail=False)
    await firm.catalog.write(lambda tx: sources.revise(tx, tx.need(Space, "sp_chat"), edit, "x", source.address.origin))
    assert [each.body for each in await firm.records(Source, space="sp_chat")] == ["Look: [erased]."]


async def test_an_erased_persons_words_and_byline_leave_every_space(imported, tmp_path):
    imported.put("a/1.eml", original()), imported.put("b/2.eml", letter("bo", "di", f"FYI\n\nHe wrote:\n> {TEXT}"))
    imported.put("b/gate.pdf", pdf("We decided to paint the gate green.", Author="Tester, Cy"))
    imported.put("b/rota.md", "---\nauthor: Cy Tester\n---\nThe rota changes on Mondays.")
    await imported.take("a", space="mail"), await imported.take("b")
    receipt = await imported.office.do(erasing.erase_person, at("cy"))
    assert (receipt.removed["bylines"], erasing.BY_NAME in receipt.beyond_reach) == (2, True)
    imported.put("b/dock.pdf", pdf("The dock shuts at six.", Author="Bo Tester; Cy Tester"))
    assert (await imported.take("b"))["kept"] == 1
    assert (await imported.office.search("bo", "gate green")).hits[0].author == "An erased person"
    await imported.office.memory.do_upkeep()
    assert [files_with(tmp_path, word) for word in ("Wibblequax", "Cy Tester", "Tester, Cy")] == [[]] * 3


async def test_a_restore_erases_a_forward_and_an_earlier_version_of_an_erased_file(imported, tmp_path):
    (
        imported.put("a/1.eml", original()),
        imported.put("a/2.eml", passed_on("marked")),
        imported.put("a/pay.md", "Quennell: 40."),
    )
    await imported.take("a")
    file = await backed_up(tmp_path)
    imported.put("a/pay.md", "Quennell: 45.")
    await imported.take("a")
    await erase(imported, await imported.source(TEXT)), await erase(imported, await imported.source("Quennell"))
    (tmp_path / "receipts.json").write_text((await imported.office.do(erasing.since_the_start)).model_dump_json())
    new = await restored(file, tmp_path / "new", str(tmp_path / "new/catalog.db"), tmp_path / "receipts.json")
    assert [files_with(tmp_path / "new", word) for word in ("Wibblequax", "Quennell")] == [[]] * 2
    new.indexes.close()
    new.store.close()
