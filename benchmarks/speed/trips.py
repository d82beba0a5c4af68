"""Counts round trips to a server, by relaying its connections."""

import asyncio
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit


class Relay:
    """`trips` counts each time that a client sends after it last received, over all connections."""

    def __init__(self, url):
        self._target = urlsplit(url)
        self.url, self.trips = None, 0

    async def listen(self):
        server = await asyncio.start_server(self._relay, "127.0.0.1", 0)
        self.url = self._target._replace(netloc=f"127.0.0.1:{server.sockets[0].getsockname()[1]}").geturl()
        return server

    async def _relay(self, from_client, to_client):
        answered = True

        async def carry(reader, writer):
            nonlocal answered
            while data := await reader.read(2**16):
                self.trips += answered and reader is from_client
                answered = reader is not from_client
                writer.write(data)
                await writer.drain()
            writer.close()

        # A connection ends when either side breaks it, or when the relay stops.
        with suppress(ConnectionError, asyncio.CancelledError):
            try:
                from_server, to_server = await asyncio.open_connection(self._target.hostname, self._target.port)
                try:
                    await asyncio.gather(carry(from_client, to_server), carry(from_server, to_client))
                finally:
                    to_server.close()
            finally:
                to_client.close()


@contextmanager
def counting_relay(url):
    """Yields a `Relay` on loopback in front of the server at `url`. Connect to its `url`, and read its `trips`."""
    relay = Relay(url)
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        server, loop = runner.run(relay.listen()), runner.get_loop()
        thread = threading.Thread(target=loop.run_forever, daemon=True)
        thread.start()
        try:
            yield relay
        finally:
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            server.close()
