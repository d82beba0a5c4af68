import pytest

from journeyman.graph.records.org import Place
from journeyman.org.access.client_names import named_in


def is_named(text, name, **more):
    place = Place(id="pl", kind="client", name=name, key=name, client="pl", **more)
    return named_in(text, [place]) == [place]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Northwind", "ask northwind."),
        ("Northwind", "NORTHWIND’S renewal"),
        ("Northwind", "Northwinds avtal"),
        ("Northwind", "das Northwind-Projekt"),
        ("Northwind", "Northwindprojektet är sent"),
        ("Northwind", "North Wind signed"),
        ("Northwind", "North\u200bwind signed"),
        ("Northwind", "Ｎｏｒｔｈｗｉｎｄの契約"),
        ("Contoso", "umowa z Contosem"),
        ("Fabrikam Holdings Ltd.", "Fabrikam pays late"),
        ("Müller Bau GmbH", "the Mueller Bau invoice"),
        ("Müller Bau GmbH", "the muller\nbau invoice"),
        ("Łódź Steel", "Lodz Steel's order"),
        ("Blue Yonder", "see blueyonder_prices.xlsx"),
        ("Northwind", "see northwind2026.xlsx"),
        ("Acer", "see Q3AcerRenewal.docx"),
        ("Blue Yonder", "see OldBlueYonderPrices.docx"),
        ("Blue Yonder", "https://files.example/Shared%20Blue%20Yonder/"),
        ("Johnson & Johnson", "Johnson and Johnson called"),
        ("Smith and Sons", "Smith & Sons called"),
        ("Fabrikam (UK) Ltd", "Fabrikam pays late"),
        ("AB Volvo", "Volvo pays late"),
        ("B&Q", "B&Q's order"),
        ("SAP", "SAP's order"),
        ("Project Falcon", "Falcon is late"),
        ("東洋電機", "明日は東洋電機と会議です"),
        ("Газпром", "договор с Газпромом"),
    ],
)
def test_a_name_is_found_as_people_write_it(name, text):
    assert is_named(text, name)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Northwind", "the north wind blew"),
        ("Northwind", "Southwind signed"),
        ("Intel", "Intelligence is overrated"),
        ("Shell", "we shelled the peas"),
        ("IT", "Is it late? It is."),
        ("SAP", "the sap rises, asap"),
        ("Blue Yonder", "the blue bin"),
        ("IT", "https://files.example/x4IT9k"),
        ("Group", "nothing of the kind"),
        ("!!!", "anything at all"),
    ],
)
def test_an_ordinary_word_is_no_name(name, text):
    assert not is_named(text, name)


def test_a_client_is_also_known_by_its_aliases_and_domains():
    known = {"aliases": ["NWT", "the Swedes"], "domains": ["northwind.example"]}
    for text in ("NWT called", "the Swedes called", "Northwind called", "write to nia@northwind.example"):
        assert is_named(text, "Northwind Traders", **known)
    assert not is_named("the traders called, for example", "Northwind Traders", **known)
