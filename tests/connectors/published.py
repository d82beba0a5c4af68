"""Holding a stand-in to its maker's own description of the API: paths, parameters, and fields with their types."""

import importlib.util
import json
import os
import re
from functools import cache
from pathlib import Path

from harness.services.missing import missing

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
OCTOKIT = CACHE / "journeyman/octokit-openapi-24.0.0/api.github.com.json"
TYPES = {"object": dict, "array": list, "string": str, "integer": int, "number": int | float, "boolean": bool}


class Description:
    """`methods` holds each one's own part, by its verb and path template."""

    def __init__(self, methods):
        self._methods = [
            (verb, re.compile(re.sub(r"{[^}]+}", "[^/]+", path)), method)
            for (verb, path), method in sorted(methods.items(), key=lambda each: each[0][1].count("{"))
        ]

    def method_for(self, asked):
        found = (each for verb, path, each in self._methods if verb == asked.method and path.fullmatch(asked.path))
        method = next(found, None)
        assert method, f"no {asked.method} {asked.path}"
        return method

    def check_query(self, query, parameters):
        for name, value in query.items():
            assert name in parameters, f"no parameter {name}"
            schema = self.resolved(parameters[name])
            allowed = ["true", "false"] if schema.get("type") == "boolean" else schema.get("enum", [value])
            assert value in allowed, f"{name} can't be {value}"
            if schema.get("type") == "integer":
                assert int(value) <= int(schema.get("maximum", value)), f"{name} is too large"

    def check_value(self, value, schema, where="the answer"):
        """A stand-in may leave a field out, but not invent one."""
        schema = self.resolved(schema)
        if value is None:
            assert schema.get("nullable"), f"{where} can't be null"
        elif choices := schema.get("oneOf") or schema.get("anyOf"):
            assert any(self._fits(value, each) for each in choices), f"{where} fits none of its forms"
        else:
            assert isinstance(value, TYPES[schema["type"]]), f"{where} is no {schema['type']}"
            assert value in schema.get("enum", [value]), f"{where} can't be {value}"
            for name, each in value.items() if isinstance(value, dict) else ():
                assert name in schema["properties"], f"{where} has no {name}"
                self.check_value(each, schema["properties"][name], f"{where}.{name}")
            for each in value if isinstance(value, list) else ():
                self.check_value(each, schema["items"], where)

    def _fits(self, value, schema):
        try:
            self.check_value(value, schema)
        except AssertionError:
            return False
        return True


class OpenApi(Description):
    def __init__(self, document):
        self._parts = document["components"]
        super().__init__(
            {(verb.upper(), path): each for path, verbs in document["paths"].items() for verb, each in verbs.items()}
        )

    def resolved(self, schema):
        while "$ref" in schema:
            kind, name = schema["$ref"].split("/")[-2:]
            schema = self._parts[kind][name]
        return schema

    def check(self, asked, status, body):
        method = self.method_for(asked)
        parameters = [self.resolved(each) for each in method.get("parameters", ())]
        self.check_query(asked.query, {each["name"]: each["schema"] for each in parameters if each["in"] == "query"})
        if status < 300:
            answer = self.resolved(method["responses"][str(status)])
            self.check_value(body, answer["content"]["application/json"]["schema"])


class Discovery(Description):
    def __init__(self, document):
        self._document = document
        methods = self._below(document)
        super().__init__({(each["httpMethod"], f"/{document['servicePath']}{each['path']}"): each for each in methods})

    def resolved(self, schema):
        return self._document["schemas"][schema["$ref"]] if "$ref" in schema else schema

    def answer(self, asked, scope, body):
        """Checks both sides, and cuts the answer down to the `fields` that were asked for."""
        method = self.method_for(asked)
        assert scope in method["scopes"]
        own = {name: each for name, each in method.get("parameters", {}).items() if each["location"] == "query"}
        self.check_query(asked.query, self._document["parameters"] | own)
        assert {name for name, each in own.items() if each.get("required")} <= asked.query.keys()
        if asked.body:
            self.check_value(json.loads(asked.body), method["request"], "the request")
        if not isinstance(body, dict):
            return body
        self.check_value(body, method["response"])
        if "fields" not in asked.query:
            return body
        return _only(body, self._selection(iter(re.findall(r"\w+|[()]", asked.query["fields"])), method["response"]))

    def _selection(self, words, schema):
        schema = self.resolved(self.resolved(schema).get("items", schema))
        chosen, last = {}, None
        while (word := next(words, ")")) != ")":
            if word == "(":
                chosen[last] = self._selection(words, schema["properties"][last])
            else:
                assert word in schema["properties"], f"no field {word}"
                chosen[last := word] = None
        return chosen

    def _below(self, resource):
        yield from resource.get("methods", {}).values()
        for each in resource.get("resources", {}).values():
            yield from self._below(each)


def _only(value, chosen):
    if isinstance(value, list):
        return [_only(each, chosen) for each in value]
    return {name: _only(each, chosen[name]) for name, each in value.items() if name in chosen} if chosen else value


@cache
def github():
    if not OCTOKIT.exists():
        missing("GitHub's API description", "run `make octokit`, which needs npm")
    return OpenApi(json.loads(OCTOKIT.read_bytes()))


@cache
def google(api):
    """The package is never imported."""
    folder = Path(importlib.util.find_spec("googleapiclient").origin).with_name("discovery_cache")
    return Discovery(json.loads((folder / f"documents/{api}.json").read_bytes()))
