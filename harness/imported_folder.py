"""Files on disk, imported as the CLI does it."""

import asyncio
import json

from rich.progress import Progress

from harness.archives import read_archive
from harness.office import at
from journeyman.graph.records.memory import Source
from journeyman.graph.records.spaces import Space
from journeyman.ops.client.uploading import Target, upload


class ImportedFolder:
    def __init__(self, office, front, folder):
        self.office, self.front, self.folder = office, front, folder
        self.fails_at = None

    def put(self, name, content):
        (path := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else bytes(content))
        return path

    def rows(self, name, *lines, **texts):
        rows = [json.dumps({"id": id, "author": at("bo"), "text": text}) for id, text in texts.items()]
        self.put(name, "\n".join([*rows, *lines]))

    async def take(self, name, by="ada", space="files", **options):
        self._token, self._loop = await self.front.token(by), asyncio.get_running_loop()
        target, progress = Target(space, "Ops", []), Progress(disable=True)
        result = await asyncio.to_thread(upload, self, self.folder / name, target, progress, wait=False, **options)
        await self.office.extract()
        return result

    async def take_without_paths(self, name):
        """As release 0.1.0 did."""
        batch = {"space": "files", "place": "Ops", "run": name}
        letters = [each.model_dump(mode="json") for each in read_archive(self.folder / name)]
        await self.front.ok(await self.front.token("ada"), "POST", "/imports", batch | {"letters": letters})

    def post(self, route, **body):
        if route == self.fails_at:
            raise ConnectionError
        return asyncio.run_coroutine_threadsafe(self.front.ok(self._token, "POST", route, body), self._loop).result()

    async def sources(self):
        [space] = await self.office.records(Space, key="files")
        return await self.office.records(Source, space=space.id)

    async def texts(self):
        return sorted(each.body for each in await self.sources())

    async def source(self, words):
        [found] = [each for each in await self.sources() if words in each.body]
        return found
