"""Which words are taken for secrets. Each one is put together here, so that none stands whole in the repository."""

import base64
import random
import string

import pytest

from journeyman.redacting import REMOVED, without_keys, without_secrets

BEGIN, END = (f"-----{edge} RSA PRIVATE " + "KEY-----" for edge in ("BEGIN", "END"))
HEX = "0123456789abcdef"


def made(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


KEYS = {
    "aws": "AKIA" + made(16, string.ascii_uppercase + "234567"),
    "github": "ghp_" + made(36),
    "github, cut short": "ghp_" + made(21),
    "slack": "xoxb-" + f"{made(12, string.digits)}-{made(13, string.digits)}-{made(24)}",
    "stripe": "sk_live_" + made(24),
    "google": "AIza" + made(35),
    "anthropic": "sk-ant-" + f"api03-{made(93)}AA",
    "sendgrid": "SG." + f"{made(22)}.{made(43)}",
    "digitalocean": "dop_v1_" + made(64, HEX),
    "shopify": "shpat_" + made(32, HEX),
    "databricks": "dapi" + made(32, HEX),
    "twilio": "SK" + made(32, HEX),
    "vault": "hvs." + made(100),
    "supabase": "sb_secret_" + made(31),
    "ours": "jm." + f"acme.cr_{made(16, HEX)}.{made(64, HEX)}",
}


@pytest.mark.parametrize("kind", KEYS)
@pytest.mark.parametrize(
    "text",
    ["{}", "Él usó {}, and left.", "Use {}. Then go.", "(see {})", "“{}”", "<b>{}</b>", "{}\xa0\ud800", "{0} {0}"],
)
def test_a_key_goes_and_the_words_around_it_stay(kind, text):
    assert without_secrets(text.format(KEYS[kind])) == text.format(REMOVED)
    assert without_secrets(text.format(REMOVED)) == text.format(REMOVED)


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("postgres://app:{}@db/shop", "s3cr#t"),
        ("Authorization: Bearer {}", "abcdef1234567890"),
        ('{{"api_key": "{}"}}', "plain words"),
        ("The password for the staging database is {}.", "Tr0ub4dor"),
        ("token: {}", "9f8e7d6c"),
        ("password:   {}", "s3cret99"),
        ("'password' => '{}'", "s3cret99"),
        ("<password>{}</password>", "s3cret99"),
        ("db_pass={}", "Tr0ub4dor"),
        ("deploy --password {}", "s3cret99"),
        ("curl -u bo:{} localhost", "s3cret99"),
        ("mysql -u root -p{}", "s3cret99"),
        ("https://{}@git.example/shop", "0a" * 20),
        ("https://files.example/a?sv=1&sig={}", "AbC0%2B" * 4),
        ("secret=" + "x" * 600 + "{}", "7ail"),
        ("Use {} for pushes.", "ghp_" + "x" * 36),
        ("key {} end", f"{BEGIN}\nMIIE\n{END}"),
    ],
)
def test_a_secret_is_removed(text, secret):
    cleaned = without_secrets(text.format(secret))
    assert secret not in cleaned
    assert cleaned.count(REMOVED) == 1


def test_both_halves_of_an_aws_key_go():
    text = "User,Key,Other\nbo,{},{}\nThey rotate in May."
    assert without_secrets(text.format(KEYS["aws"], made(40))) == text.format(REMOVED, REMOVED)


@pytest.mark.parametrize("between", ["\n", "\n> ", " ", "\\n"])
@pytest.mark.parametrize("ending", [[END], []])
def test_a_private_key_goes_however_it_is_wrapped_and_where_its_end_is_missing(between, ending):
    lines = base64.encodebytes(random.Random(1).randbytes(570)).decode().split()
    assert (
        without_secrets(f"Here: {between.join([BEGIN, *lines, *ending])}\nIt is old.") == f"Here: {REMOVED}\nIt is old."
    )


@pytest.mark.parametrize(
    "text",
    [
        "The token is refreshed hourly.",
        "PASSWORD=$DB_PASS",
        "Password: ask Mia",
        "token = lexer.next()",
        "pip install tiktoken==0.2.0",
        "Set npm_config_registry_mirror, and see sk-learn-pipeline-example.",
        "It calls s.getDefaultArtifactHandle here.",
        f"Mine starts with {BEGIN} and is refused. Should it start with {BEGIN} at all?",
        f"Fixed access, {made(40, HEX)} has it.",
        f"Key fingerprint: {made(40, HEX).upper()}",
        "Order 3f2b8c1e-9a4d-4e7b-b6a1-0c5d2e8f7a93 ships today. The door code is 4471.",
    ],
)
def test_ordinary_text_is_kept(text):
    assert without_secrets(text) == text


def test_a_programs_output_keeps_its_paging_token():
    output = '{{"next_page_token": "c2Vjb25k", "note": "{}"}}'
    assert without_keys(output.format(KEYS["shopify"])) == output.format(REMOVED)
