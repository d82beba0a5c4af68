import pytest

from harness.office import at, refused
from harness.sample_documents import workbook
from journeyman.graph.records.org import Person
from journeyman.memory.erasure import erasing
from journeyman.ops.client.hr_exports import read_hr_export
from journeyman.org import places
from journeyman.org.people import applying
from journeyman.outcomes import Refused

ROWS = [
    ["Employee ID", "Name", "Work E-mail", "Department", "Job Title", "Manager", "Admin"],
    ["1001", "Zoë Müller", "Zoe@acme.example", "Ops", "Fitter, senior", "al@acme.example", "true"],
    ["1002", "Al Ek", "al@acme.example", "Board", "Chair", "al@acme.example", ""],
]


def as_text(rows=ROWS, separator=","):
    return "".join(separator.join(f'"{cell}"' for cell in row) + "\r\n" for row in rows)


@pytest.fixture
def read(tmp_path):
    def saved(content, name="people.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_hr_export(tmp_path / name)

    return saved


def test_an_export_reads_the_same_however_it_is_saved(read):
    clean = read(as_text())
    zoe = clean.org_file.people[0]
    assert (zoe.email, zoe.name, zoe.title, zoe.department) == (at("zoe"), "Zoë Müller", "Fitter, senior", "Ops")
    assert clean.columns["Work E-mail"] == "email" and clean.unused == ["Admin"] and zoe.admin is None
    assert read(as_text().encode("utf-8-sig")) == clean
    assert read(f"sep=;\r\n{as_text(separator=';')};;\r\n".encode("cp1252")) == clean
    assert read(as_text(separator="\t").encode("utf-16"), "people.tsv") == clean
    assert read(workbook(["Headcount report"], [], *ROWS), "people.xlsx") == clean


@pytest.mark.parametrize("manager", ["7", "Al Ek", "EK, Al", "A. Ek (7)", "Al Ek <al@acme.example>"])
def test_a_manager_is_given_by_id_name_or_address(read, manager):
    rows = [["Personalnummer", "Vorname", "Name", "E-Mail", "Vorgesetzter"], [8, "Bo", "Lind", at("bo"), manager]]
    bo = read(as_text([*rows, [7, "Al", "Ek", at("al"), ""]])).org_file.people[0]
    assert (bo.name, bo.manager) == ("Bo Lind", at("al"))


def test_what_is_left_out_is_said(read):
    export = read(
        "Name,Email,Status,Reports to\nAl Ek,a@acme.example,Active,\nAl Ek,b@acme.example,Active,Al Ek\n"
        "No Mail,,Active,\nGone,c@acme.example,Terminated,\n"
    )
    assert [(each.email, each.manager) for each in export.org_file.people] == [(at("a"), None), (at("b"), None)]
    assert [note[:5] for note in export.notes] == ["Row 4", "Row 5", "Row 3"]


@pytest.mark.parametrize(
    ("content", "name", "says"),
    [
        ("Name,Manager Email\nBo,al@acme.example\n", "a.csv", "no column of e-mail addresses"),
        ("Name,Email\nBo,bo@acme.example\nAl,al\n", "a.csv", "row 3, email"),
        ("Name,Email\nBo,bo@acme.example\nAl,bo@acme.example\n", "a.csv", "rows 2 and 3"),
        ('Name,Email\n"Bo,bo@acme.example\nAl,al@acme.example\n', "a.csv", "not valid CSV"),
        ("Name,Email\n", "a.csv", "lists nobody"),
        ("Name,Email\n", "a.xlsx", "not an XLSX"),
    ],
)
def test_a_bad_export_names_the_cause(read, content, name, says):
    with pytest.raises(Refused, match=says):
        read(content, name)


async def test_an_export_gives_titles_and_managers_and_no_access(office, read):
    await office.apply(teams=[{"name": "Ops"}])
    org_file = read(as_text()).org_file
    with refused("admins-only"):
        await office.do(applying.apply, org_file, by="mia")
    assert (await office.do(applying.apply, org_file)).changes == [f"added person {at(n)}" for n in ("zoe", "al")]
    assert (await office.do(applying.apply, org_file)).changes == []
    [zoe], [al] = [await office.records(Person, email=at(name)) for name in ("zoe", "al")]
    assert (zoe.title, zoe.manager, al.manager, zoe.admin) == ("Fitter, senior", al.id, None, False)
    assert await office.catalog.read(places.joined_by, zoe.id) == {}

    with refused("unknown-person"):
        await office.apply([{"email": at("zoe"), "manager": at("nobody")}])
    await office.do(erasing.erase_person, at("zoe"))
    [zoe] = await office.records(Person, id=zoe.id)
    assert (zoe.title, zoe.department, zoe.manager) == (None, None, None)
