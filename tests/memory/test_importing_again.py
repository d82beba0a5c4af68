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


async def test_an_edited_file_replaces_its_old_text_also_when_it_is_edited_back(shelf):
    for number, text in enumerate((OLD, NEW, OTHER, OLD)):
        shelf.put("a/travel.md", text)
        assert counts(await shelf.take("a")) == (1, 0, min(number, 1), 0)
        assert counts(await shelf.take("a")) == (0, 1, 0, 0)
        assert await shelf.texts() == [text]
    assert [hit.text for hit in (await shelf.office.search("bo", "hotel limit")).hits] == [OLD]


async def test_other_words_under_the_same_name_or_id_are_kept_apart(shelf):
    shelf.put("jan/minutes.md", OLD), shelf.put("feb/minutes.md", NEW)
    shelf.rows("rows/a.jsonl", one="Shed four."), shelf.rows("rows/b.jsonl", one="By the lifts.")
    for name in ("jan", "feb", "rows") * 2:
        await shelf.take(name)
    assert len({each.thread for each in await shelf.sources()}) == 4


async def test_a_file_is_the_same_through_its_folder_its_parent_and_alone(shelf):
    shelf.put("all/hr/travel.md", OLD), shelf.put("all/hr/canteen.md", OTHER)
    await shelf.take("all/hr")
    assert counts(await shelf.take("all")) == (0, 2, 0, 0)
    shelf.put("all/hr/travel.md", NEW)
    assert counts(await shelf.take("all/hr/travel.md")) == (1, 0, 1, 0)
    assert await shelf.texts() == [OTHER, NEW]


async def test_a_copy_is_a_duplicate_and_stays_while_any_file_holds_it(shelf):
    shelf.put("a/one.md", OLD), shelf.put("a/two.md", OLD)
    assert counts(await shelf.take("a")) == (1, 1, 0, 0)
    shelf.put("a/one.md", NEW)
    await shelf.take("a")
    assert await shelf.texts() == [OLD, NEW]
    assert (await shelf.source(OLD)).ref == "two.md"


async def test_a_renamed_file_keeps_its_source_and_a_moved_folder_is_followed(shelf):
    file = shelf.put("a/one.md", OLD)
    await shelf.take("a")
    before = await shelf.source(OLD)
    file.rename(file.with_name("two.md"))
    assert counts(await shelf.take("a")) == (0, 1, 0, 0)
    after = await shelf.source(OLD)
    assert (after.id, after.ref, after.subject) == (before.id, "two.md", "two.md")
    file.parent.rename(shelf.folder / "b")
    await shelf.take("b")
    shelf.put("b/two.md", NEW)
    await shelf.take("b")
    assert await shelf.texts() == [NEW]


async def test_a_file_that_has_gone_leaves_and_comes_back(shelf):
    file, last = shelf.put("a/travel.md", OLD), shelf.put("a/canteen.md", OTHER)
    shelf.put("ab/desks.md", "Desks are shared.")
    await shelf.take("a"), await shelf.take("ab")
    file.unlink()
    assert (await shelf.take("a", keep_missing=True))["removed"] == 0
    assert (await shelf.take("a"))["removed_from"] == [str(file)]
    assert (await shelf.office.search("bo", "hotel limit")).outcome == "empty"
    last.unlink()
    assert (await shelf.take("a"))["removed"] == 1
    with pytest.raises(Refused, match="holds no messages"):
        await shelf.take("a")
    shelf.put("a/travel.md", OLD)
    await shelf.take("a")
    assert await shelf.texts() == ["Desks are shared.", OLD]


async def test_neither_an_interruption_nor_a_file_that_is_not_read_removes_anything(shelf):
    file = shelf.put("a/gone.md", OLD)
    shelf.put("a/broken.md", NEW), shelf.put("a/.kept/canteen.md", OTHER), shelf.put("a/desks.md", "Desks.")
    await shelf.take("a"), await shelf.take("a/.kept")
    file.unlink(), shelf.put("a/broken.md", b"\0\0\xff" * 9)
    shelf.fails_at = "/imports/end"
    with pytest.raises(ConnectionError):
        await shelf.take("a")
    assert OLD in await shelf.texts()
    shelf.fails_at = None
    result = await shelf.take("a")
    assert (result["read"], result["failed"], result["dropped_by"]) == (3, 1, {"hidden-file": 1})
    assert await shelf.texts() == [OTHER, "Desks.", NEW]


async def test_lines_are_replaced_and_removed_but_a_new_export_under_the_old_name_removes_nothing(shelf):
    shelf.rows("a.jsonl", a=OLD, b=OTHER, c="Desks.")
    await shelf.take("a.jsonl")
    shelf.rows("a.jsonl", "{broken", a=NEW, c="Desks.")
    assert counts(await shelf.take("a.jsonl")) == (1, 1, 1, 0)
    shelf.rows("a.jsonl", a=NEW, c="Desks.")
    assert counts(await shelf.take("a.jsonl")) == (0, 2, 0, 1)
    shelf.rows("a.jsonl", d="Chairs.")
    await shelf.take("a.jsonl"), await shelf.take("a.jsonl")
    assert await shelf.texts() == ["Chairs.", "Desks.", NEW]


async def test_an_edited_mail_keeps_its_attachment_and_a_trashed_one_leaves(shelf):
    for text in (OLD, NEW):
        mail = letter("bo", "cy", text, Message_ID="<1@acme.example>")
        mail.add_attachment(OTHER, filename="canteen.txt")
        file = shelf.put("box/cur/1:2,S", mail)
        await shelf.take("box")
    assert await shelf.texts() == [OTHER, NEW]
    assert (await shelf.source(OTHER)).attached_to == (await shelf.source(NEW)).id
    file.rename(file.with_name("1:2,ST"))
    assert (await shelf.take("box"))["dropped_by"] == {"trash": 1}
    assert await shelf.texts() == []


async def test_every_attachment_and_hidden_line_is_counted(shelf):
    def hide(book):
        book.active.row_dimensions[2].hidden = True

    mail = letter("bo", "cy", "See these.")
    files = {"a.xlsx": workbook(["Desk"], ["Pay"], change=hide), "b.pptx": b"x", "c.pdf": b"x", "": b"x"}
    for name, content in files.items():
        mail.add_attachment(content, "application", "octet-stream", filename=name or None)
    shelf.put("a.eml", mail)
    names = ("attachments", "attachments_dropped", "attachments_failed", "hidden")
    first, second = await shelf.take("a.eml"), await shelf.take("a.eml")
    assert ([first[name] for name in names], [second[name] for name in names]) == ([1, 0, 3, 1], [0, 1, 3, 1])
    assert "b.pptx" in str(first["failures"])


async def test_a_hold_on_a_source_keeps_each_later_version_too(shelf):
    shelf.put("travel.md", OLD)
    await shelf.take("travel.md")
    await shelf.office.do(legal_holds.place, (await shelf.source(OLD)).id, "Dispute")
    for text in (NEW, OTHER):
        shelf.put("travel.md", text)
        await shelf.take("travel.md")
    sealed = str(await shelf.office.records(Sealed))
    assert (OLD in sealed, NEW in sealed, await shelf.texts()) == (True, True, [OTHER])


async def test_a_colleague_replaces_only_what_they_see_and_only_on_the_same_machine(shelf, monkeypatch):
    shelf.put("a/travel.md", OLD)
    walled = shelf.put("a/nia.eml", letter(NIA, "bo", "Walled."))
    await shelf.take("a", by="bo")
    walled.unlink(), shelf.put("a/travel.md", NEW)
    await shelf.take("a", by="cy")
    assert await shelf.texts() == [NEW, "Walled."]
    monkeypatch.setattr("socket.gethostname", lambda: "another")
    shelf.put("a/travel.md", OTHER)
    await shelf.take("a", by="di")
    assert await shelf.texts() == [OTHER, NEW, "Walled."]


@pytest.mark.parametrize(("first", "then"), [("all", "all"), ("all/hr", "all"), ("all", "all/hr")])
async def test_files_that_were_stored_without_paths_are_replaced_and_removed_too(shelf, first, then):
    shelf.put("all/hr/travel.md", OLD), shelf.put("all/hr/desks.md", "Desks."), shelf.put("all/hr/lifts.md", "Lifts.")
    gone = shelf.put("all/hr/canteen.md", OTHER)
    await shelf.take_without_paths(first)
    gone.unlink(), shelf.put("all/hr/travel.md", NEW), shelf.put("all/hr/lifts.md", "Stairs.")
    assert counts(await shelf.take(then)) == (2, 1, 2, 1)
    assert await shelf.texts() == ["Desks.", "Stairs.", NEW]


async def test_what_was_stored_without_paths_outlasts_another_file_of_its_name_but_not_being_spam(shelf):
    shelf.put("jan/minutes.md", OLD), shelf.put("feb/minutes.md", OTHER)
    shelf.put("box/1.eml", letter("bo", "cy", "Win a prize.", Message_ID="<1@x>"))
    await shelf.take_without_paths("jan"), await shelf.take_without_paths("box")
    shutil.rmtree(shelf.folder / "jan")
    shelf.put("box/1.eml", letter("bo", "cy", "Win a prize.", Message_ID="<1@x>", X_Gmail_Labels="Spam"))
    await shelf.take("feb"), await shelf.take("box")
    assert await shelf.texts() == [OTHER, OLD]


async def test_a_file_that_was_stored_without_its_path_and_then_moved_is_cited_where_it_now_is(shelf):
    file = shelf.put("a/travel.md", OLD)
    shelf.put("a/canteen.md", OTHER)
    await shelf.take_without_paths("a")
    file.unlink(), shelf.put("a/hr/hotels.md", OLD)
    assert counts(await shelf.take("a")) == (0, 2, 0, 0)
    assert (await shelf.source(OLD)).ref == "hr/hotels.md"


async def test_a_line_that_was_stored_without_its_path_is_known_by_its_id_and_time_however_it_was_rewritten(shelf):
    def write(name, text, day):
        shelf.rows(name, json.dumps({"id": "1", "author": "Bo", "time": f"2026-03-0{day}T09:00:00Z", "text": text}))

    write("a.jsonl", "Oakline.", 4)
    await shelf.take_without_paths("a.jsonl")
    write("a.jsonl", "Birchway.", 4), write("b.jsonl", "Chairs.", 5)
    assert counts(await shelf.take("b.jsonl")) == (1, 0, 0, 0)
    assert counts(await shelf.take("a.jsonl")) == (1, 0, 1, 0)
    assert await shelf.texts() == ["Birchway.", "Chairs."]
