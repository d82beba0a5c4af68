"""The embedded index: one Qdrant Edge shard in a folder for each index, used by one process at a time."""

import fcntl
import os
import shutil
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import qdrant_edge as edge

from journeyman.graph.index import Entry
from journeyman.graph.point_index import KEYWORD, MEANING, Among, PointIndex, PointIndexes, Scored, payload_of
from journeyman.outcomes import Unavailable

# In kilobytes of vectors. Below the first a full scan is quick. Building a segment's graph halts the whole process,
# so the second keeps segments from being merged into ones that would take minutes.
_GRAPH_THRESHOLD, _LARGEST_SEGMENT = 20_000, 35_000
# Each value of a field would otherwise get a graph of its own, and only tags narrow a search by meaning.
_PAYLOAD_INDEXES: dict[str, edge.KeywordIndexParams | edge.IntegerIndexParams] = {
    "item": edge.KeywordIndexParams(enable_hnsw=False),
    "tags": edge.KeywordIndexParams(),
    "terms": edge.IntegerIndexParams(lookup=True, range=False, enable_hnsw=False),
}


class EdgeIndex(PointIndex):
    def __init__(self, folder: Path, dimensions: int) -> None:
        super().__init__(dimensions)
        self._folder = folder
        self._lock = threading.Lock()
        with self._session():
            # Edge would take a shard that has lost its segments for a new one.
            if not self._has_segments():
                raise FileNotFoundError("its segments are missing")
            self._shard = edge.EdgeShard.load(str(folder))

    def is_lost(self) -> bool:
        with self._session():
            return not self._has_segments()

    def _has_segments(self) -> bool:
        return any(self._folder.glob("segments/*/version.info"))

    def tidy(self) -> None:
        with self._session():
            self._shard.optimize()
            self._shard.flush()

    def close(self) -> None:
        with self._lock, _faults(self._folder):
            super().close()
            self._shard.close()

    @contextmanager
    def _session(self) -> Iterator[None]:
        with self._lock:
            if self.closed:
                raise Unavailable(f"The search index in {self._folder} was closed or replaced.")
            with _faults(self._folder):
                yield

    def _upsert(self, entries: Mapping[str, Entry]) -> None:
        points = [edge.Point(id, _vectors(entry), payload_of(entry)) for id, entry in entries.items()]
        self._shard.update(edge.UpdateOperation.upsert_points(points))

    def _delete(self, items: list[str], keep: list[str]) -> None:
        stale = edge.Filter(
            must=[edge.FieldCondition("item", match=edge.MatchAny(items))],
            must_not=[edge.HasIdCondition(set(keep))] if keep else None,
        )
        self._shard.update(edge.UpdateOperation.delete_points_by_filter(stale))
        self._shard.flush()

    def _count(self, among: Among) -> int:
        return self._shard.count(edge.CountRequest(exact=True, filter=_filter(among)))

    def _by_keyword(self, terms: Mapping[int, float], among: Among, limit: int) -> list[Scored]:
        return self._nearest(edge.Query.Nearest(_sparse(terms), KEYWORD), among, limit)

    def _by_meaning(self, vector: list[float], among: Among, limit: int) -> list[Scored]:
        return self._nearest(edge.Query.Nearest(vector, MEANING), among, limit)

    def _nearest(self, query: edge.Query, among: Among, limit: int) -> list[Scored]:
        request = edge.QueryRequest(limit, query=query, filter=_filter(among), with_payload=["item", "passage"])
        return [
            Scored(str(point.id), payload["item"], payload["passage"], point.score)
            for point in self._shard.query(request)
            if (payload := point.payload)
        ]


class EdgeIndexes(PointIndexes):
    def __init__(self, root: Path) -> None:
        super().__init__()
        self._root = root
        with _faults(root):
            root.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._claim = os.open(root / "lock", os.O_CREAT | os.O_RDWR, 0o600)
        try:
            fcntl.flock(self._claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            os.close(self._claim)
            raise Unavailable(f"The search indexes in {root} are in use by another process.") from error

    def _load(self, label: str, dimensions: int) -> PointIndex:
        folder = self._root / label / str(dimensions)
        if not folder.exists():
            self._erase(label)
            with _faults(folder):
                # Made aside and renamed, so that a crash can't leave half a shard in its place.
                _create(folder.with_name("new"), dimensions)
                folder.with_name("new").rename(folder)
        return EdgeIndex(folder, dimensions)

    def _erase(self, label: str) -> None:
        folder, doomed = self._root / label, self._root / "dropped"
        with _faults(folder):
            if doomed.exists():
                shutil.rmtree(doomed)
            if folder.exists():
                shutil.rmtree(folder.rename(doomed))

    def _release(self) -> None:
        os.close(self._claim)


def _create(folder: Path, dimensions: int) -> None:
    folder.mkdir(parents=True)
    config = edge.EdgeConfig(
        vectors={MEANING: edge.EdgeVectorParams(dimensions, edge.Distance.Cosine)} if dimensions else None,
        sparse_vectors={KEYWORD: edge.EdgeSparseVectorParams()},
        optimizers=edge.EdgeOptimizersConfig(
            default_segment_number=1, indexing_threshold=_GRAPH_THRESHOLD, max_segment_size=_LARGEST_SEGMENT
        ),
        max_search_threads=1,
        # Every change is flushed, so a log would only take 64 MB and keep what was removed.
        wal_enabled=False,
    )
    shard = edge.EdgeShard.create(str(folder), config)
    try:
        for field, kind in _PAYLOAD_INDEXES.items():
            shard.update(edge.UpdateOperation.create_field_index(field, kind))
        shard.flush()
    finally:
        shard.close()


@contextmanager
def _faults(folder: Path) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # Edge raises bare Exception, and a Rust panic arrives as a BaseException that can't be imported.
        if not (type(error) is Exception or isinstance(error, OSError) or type(error).__name__ == "PanicException"):
            raise
        raise Unavailable(
            f"The search index in {folder} can't be used: {error}. "
            "If the disk has room and can be written, run `journeyman reindex` to rebuild it."
        ) from error


def _sparse(terms: Mapping[int, float]) -> edge.SparseVector:
    numbers = sorted(terms)
    return edge.SparseVector(numbers, [terms[number] for number in numbers])


def _vectors(entry: Entry) -> dict[str, Any]:
    vectors: dict[str, Any] = {KEYWORD: _sparse(entry.terms)}
    if entry.vector is not None and len(entry.vector):
        vectors[MEANING] = list(entry.vector)
    return vectors


def _filter(among: Among) -> edge.Filter | None:
    must: list[Any] = [edge.FieldCondition(field, match=edge.MatchAny(values)) for field, values in among.fields]
    if among.ids:
        must.append(edge.HasIdCondition(set(among.ids)))
    return edge.Filter(must=must) if must else None
