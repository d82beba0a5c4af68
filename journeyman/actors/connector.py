"""The actor that runs one mailbox's connector."""

from journeyman.actors.shell import Shell, StartOptions
from journeyman.connectors.mail import MailConnector
from journeyman.graph.records.account import Account, Trust
from journeyman.mailbox.transport.login import Login


class ConnectorActor(Shell):
    serves: MailConnector

    def __init__(self, options: StartOptions, account: Account, trust: Trust, secret: str, poll: float) -> None:
        super().__init__(options)
        self.serves = MailConnector(self.credential, self.gate.mail, Login(account, secret), trust, poll)

    async def work(self) -> None:
        await self.serves.run()
