"""The manual's code blocks. Each shell block is named by its page, and by words that no other there has."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^ *```\w*\n(.*?)^ *```", re.MULTILINE | re.DOTALL)

# By `served/test_manual.py`.
RUN = [
    ("docs/tutorial.md", "init"),
    ("docs/how-to/admin.md", "init"),
    ("docs/tutorial.md", "apply"),
    ("docs/tutorial.md", "spawn"),
    ("docs/how-to/admin.md", "spawn"),
    ("docs/how-to/import.md", "import"),
    ("docs/knowledge.md", "record list"),
    ("docs/reference/api.md", "curl"),
    ("docs/how-to/connectors.md", "add git"),
    ("docs/tools.md", "register"),
    ("docs/tools.md", "instructions"),
    ("docs/how-to/master.md", "approve"),
    ("docs/how-to/master.md", "review"),
    ("docs/how-to/operator.md", "org create"),
    ("docs/how-to/operator.md", "backup"),
]

_HOSTED = "It needs an account at a hosted service. `tests/connectors` runs it against a stand-in."
NOT_RUN = {
    ("README.md", "make demo"): "It would run the tests from within. `served/test_runtime.py` runs the demo.",
    ("docs/reference/faults.md", "make chaos"): "It takes many minutes. `tests/chaos` runs one round.",
    ("docs/how-to/deployment.md", "docker compose"): "It needs Docker.",
    ("docs/how-to/deployment.md", "helm install"): "It needs Kubernetes. `ops/test_chart.py` renders the chart.",
    ("docs/how-to/deployment.md", "node --head"): "It needs three machines. `served/test_cluster.py` runs them on one.",
    ("docs/how-to/sign-in.md", "oidc set"): "It needs an identity provider.",
    ("docs/how-to/app-user.md", "helper install"): "Its sign-in needs an identity provider, and a person at a browser.",
    ("docs/how-to/teams.md", "teams set"): "It needs a bot that is registered with Microsoft.",
    (
        "docs/how-to/mail.md",
        "mailbox set",
    ): "It needs a company's mail server. `served/test_real_mail.py` uses Dovecot.",
    (
        "docs/reference/connectors/imap.md",
        "add imap",
    ): "It needs a company's mail server. `tests/connectors` uses Dovecot.",
    ("docs/how-to/asker.md", "join slack"): _HOSTED,
    **{
        (f"docs/reference/connectors/{platform}.md", f"add {platform}"): _HOSTED
        for platform in ("bitbucket", "github", "google", "graph", "jira", "slack")
    },
}


def blocks(page, language):
    return [
        each[1] for each in BLOCK.finditer((ROOT / page).read_text("utf-8")) if each[0].split()[0] == f"```{language}"
    ]


def script(page, words):
    [found] = [block for block in blocks(page, "sh") if words in block]
    return found
