import json
import shutil

import pytest

from harness.office import NIA, letter
from harness.sample_documents import workbook
from journeyman.graph.records.erasure import Sealed
from journeyman.org import legal_holds
from journeyman.outcomes import Refused

OLD, NEW, OTHER = "The hotel limit is 120 euros.", "The hotel limit is 180 euros.", "Bluebell runs our canteen."


def counts(result):
    return tuple(result[name] for name in ("kept", "duplicates", "replaced", "removed"))


async def test_an_edited_file_replaces_its_old_text_also_when_it_is_edited_back(imported):
    for number, text in enumerate((OLD, NEW, OTHER, OLD)):
        imported.put("a/travel.md", text)
        assert counts(await imported.take("a")) == (1, 0, min(number, 1), 0)
        assert counts(await imported.take("a")) == (0, 1, 0, 0)
        assert await imported.texts() == [text]
    assert [hit.text for hit in (await imported.office.search("bo", "hotel limit")).hits] == [OLD]


async def test_other_words_under_the_same_name_or_id_are_kept_apart(imported):
    imported.put("jan/minutes.md", OLD), imported.put("feb/minutes.md", NEW)
    imported.rows("rows/a.jsonl", one="Shed four."), imported.rows("rows/b.jsonl", one="By the lifts.")
    for name in ("jan", "feb", "rows") * 2:
        await imported.take(name)
    assert len({each.thread for each in await imported.sources()}) == 4


async def test_a_file_is_the_same_through_its_folder_its_parent_and_alone(imported):
    imported.put("all/hr/travel.md", OLD), imported.put("all/hr/canteen.md", OTHER)
    await imported.take("all/hr")
    assert counts(await imported.take("all")) == (0, 2, 0, 0)
    imported.put("all/hr/travel.md", NEW)
    assert counts(await imported.take("all/hr/travel.md")) == (1, 0, 1, 0)
    assert await imported.texts() == [OTHER, NEW]


async def test_a_copy_is_a_duplicate_and_stays_while_any_file_holds_it(imported):
    imported.put("a/one.md", OLD), imported.put("a/two.md", OLD)
    assert counts(await imported.take("a")) == (1, 1, 0, 0)
    imported.put("a/one.md", NEW)
    await imported.take("a")
    assert await imported.texts() == [OLD, NEW]
    assert (await imported.source(OLD)).ref == "two.md"


async def test_a_renamed_file_keeps_its_source_and_a_moved_folder_is_followed(imported):
    file = imported.put("a/one.md", OLD)
    await imported.take("a")
    before = await imported.source(OLD)
    file.rename(file.with_name("two.md"))
    assert counts(await imported.take("a")) == (0, 1, 0, 0)
    after = await imported.source(OLD)
    assert (after.id, after.ref, after.subject) == (before.id, "two.md", "two.md")
    file.parent.rename(imported.folder / "b")
    await imported.take("b")
    imported.put("b/two.md", NEW)
    await imported.take("b")
    assert await imported.texts() == [NEW]


async def test_a_file_that_has_gone_leaves_and_comes_back(imported):
    file, last = imported.put("a/travel.md", OLD), imported.put("a/canteen.md", OTHER)
    imported.put("ab/desks.md", "Desks are shared.")
    await imported.take("a"), await imported.take("ab")
    file.unlink()
    assert (await imported.take("a", keep_missing=True))["removed"] == 0
    assert (await imported.take("a"))["removed_from"] == [str(file)]
    assert (await imported.office.search("bo", "hotel limit")).outcome == "empty"
    last.unlink()
    assert (await imported.take("a"))["removed"] == 1
    with pytest.raises(Refused, match="holds no messages"):
        await imported.take("a")
    imported.put("a/travel.md", OLD)
    await imported.take("a")
    assert await imported.texts() == ["Desks are shared.", OLD]


async def test_neither_an_interruption_nor_a_file_that_is_not_read_removes_anything(imported):
    file = imported.put("a/gone.md", OLD)
    imported.put("a/broken.md", NEW), imported.put("a/.kept/canteen.md", OTHER), imported.put("a/desks.md", "Desks.")
    await imported.take("a"), await imported.take("a/.kept")
    file.unlink(), imported.put("a/broken.md", b"\0\0\xff" * 9)
    imported.fails_at = "/imports/end"
    with pytest.raises(ConnectionError):
        await imported.take("a")
    assert OLD in await imported.texts()
    imported.fails_at = None
    result = await imported.take("a")
    assert (result["read"], result["failed"], result["dropped_by"]) == (3, 1, {"hidden-file": 1})
    assert await imported.texts() == [OTHER, "Desks.", NEW]


async def test_lines_are_replaced_and_removed_but_a_new_export_under_the_old_name_removes_nothing(imported):
    imported.rows("a.jsonl", a=OLD, b=OTHER, c="Desks.")
    await imported.take("a.jsonl")
    imported.rows("a.jsonl", "{broken", a=NEW, c="Desks.")
    assert counts(await imported.take("a.jsonl")) == (1, 1, 1, 0)
    imported.rows("a.jsonl", a=NEW, c="Desks.")
    assert counts(await imported.take("a.jsonl")) == (0, 2, 0, 1)
    imported.rows("a.jsonl", d="Chairs.")
    await imported.take("a.jsonl"), await imported.take("a.jsonl")
    assert await imported.texts() == ["Chairs.", "Desks.", NEW]


async def test_an_edited_mail_keeps_its_attachment_and_a_trashed_one_leaves(imported):
    for text in (OLD, NEW):
        mail = letter("bo", "cy", text, Message_ID="<1@acme.example>")
        mail.add_attachment(OTHER, filename="canteen.txt")
        file = imported.put("box/cur/1:2,S", mail)
        await imported.take("box")
    assert await imported.texts() == [OTHER, NEW]
    assert (await imported.source(OTHER)).attached_to == (await imported.source(NEW)).id
    file.rename(file.with_name("1:2,ST"))
    assert (await imported.take("box"))["dropped_by"] == {"trash": 1}
    assert await imported.texts() == []


async def test_every_attachment_and_hidden_line_is_counted(imported):
    def hide(book):
        book.active.row_dimensions[2].hidden = True

    mail = letter("bo", "cy", "See these.")
    files = {"a.xlsx": workbook(["Desk"], ["Pay"], change=hide), "b.pptx": b"x", "c.pdf": b"x", "": b"x"}
    for name, content in files.items():
        mail.add_attachment(content, "application", "octet-stream", filename=name or None)
    imported.put("a.eml", mail)
    names = ("attachments", "attachments_dropped", "attachments_failed", "hidden")
    first, second = await imported.take("a.eml"), await imported.take("a.eml")
    assert ([first[name] for name in names], [second[name] for name in names]) == ([1, 0, 3, 1], [0, 1, 3, 1])
    assert "b.pptx" in str(first["failures"])


async def test_a_hold_on_a_source_keeps_each_later_version_too(imported):
    imported.put("travel.md", OLD)
    await imported.take("travel.md")
    await imported.office.do(legal_holds.place, (await imported.source(OLD)).id, "Dispute")
    for text in (NEW, OTHER):
        imported.put("travel.md", text)
        await imported.take("travel.md")
    sealed = str(await imported.office.records(Sealed))
    assert (OLD in sealed, NEW in sealed, await imported.texts()) == (True, True, [OTHER])


async def test_a_colleague_replaces_only_what_they_see_and_only_on_the_same_machine(imported, monkeypatch):
    imported.put("a/travel.md", OLD)
    walled = imported.put("a/nia.eml", letter(NIA, "bo", "Walled."))
    await imported.take("a", by="bo")
    walled.unlink(), imported.put("a/travel.md", NEW)
    await imported.take("a", by="cy")
    assert await imported.texts() == [NEW, "Walled."]
    monkeypatch.setattr("socket.gethostname", lambda: "another")
    imported.put("a/travel.md", OTHER)
    await imported.take("a", by="di")
    assert await imported.texts() == [OTHER, NEW, "Walled."]


@pytest.mark.parametrize(("first", "then"), [("all", "all"), ("all/hr", "all"), ("all", "all/hr")])
async def test_files_that_were_stored_without_paths_are_replaced_and_removed_too(imported, first, then):
    (
        imported.put("all/hr/travel.md", OLD),
        imported.put("all/hr/desks.md", "Desks."),
        imported.put("all/hr/lifts.md", "Lifts."),
    )
    gone = imported.put("all/hr/canteen.md", OTHER)
    await imported.take_without_paths(first)
    gone.unlink(), imported.put("all/hr/travel.md", NEW), imported.put("all/hr/lifts.md", "Stairs.")
    assert counts(await imported.take(then)) == (2, 1, 2, 1)
    assert await imported.texts() == ["Desks.", "Stairs.", NEW]


async def test_what_was_stored_without_paths_outlasts_another_file_of_its_name_but_not_being_spam(imported):
    imported.put("jan/minutes.md", OLD), imported.put("feb/minutes.md", OTHER)
    imported.put("box/1.eml", letter("bo", "cy", "Win a prize.", Message_ID="<1@x>"))
    await imported.take_without_paths("jan"), await imported.take_without_paths("box")
    shutil.rmtree(imported.folder / "jan")
    imported.put("box/1.eml", letter("bo", "cy", "Win a prize.", Message_ID="<1@x>", X_Gmail_Labels="Spam"))
    await imported.take("feb"), await imported.take("box")
    assert await imported.texts() == [OTHER, OLD]


async def test_a_file_that_was_stored_without_its_path_and_then_moved_is_cited_where_it_now_is(imported):
    file = imported.put("a/travel.md", OLD)
    imported.put("a/canteen.md", OTHER)
    await imported.take_without_paths("a")
    file.unlink(), imported.put("a/hr/hotels.md", OLD)
    assert counts(await imported.take("a")) == (0, 2, 0, 0)
    assert (await imported.source(OLD)).ref == "hr/hotels.md"


async def test_a_line_that_was_stored_without_its_path_is_known_by_its_id_and_time_however_it_was_rewritten(imported):
    def write(name, text, day):
        imported.rows(name, json.dumps({"id": "1", "author": "Bo", "time": f"2026-03-0{day}T09:00:00Z", "text": text}))

    write("a.jsonl", "Oakline.", 4)
    await imported.take_without_paths("a.jsonl")
    write("a.jsonl", "Birchway.", 4), write("b.jsonl", "Chairs.", 5)
    assert counts(await imported.take("b.jsonl")) == (1, 0, 0, 0)
    assert counts(await imported.take("a.jsonl")) == (1, 0, 1, 0)
    assert await imported.texts() == ["Birchway.", "Chairs."]
