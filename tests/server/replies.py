"""Holds the API's replies to the OpenAPI schema: those to a test, and those to its browser."""

import json
import re
import threading
from functools import cache
from urllib.parse import urlsplit

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

GENERATING = threading.Lock()  # drf-spectacular fails if two threads do it at once.


def openapi():
    with GENERATING:
        return generated_schema()


@cache
def generated_schema():
    from drf_spectacular.generators import SchemaGenerator  # Django is set up after conftest loads.

    return SchemaGenerator().get_schema(public=True)


def closed(schema):
    """Clients should allow for new keys, but here a key that the schema lacks is a fault."""
    if isinstance(schema, list):
        return list(map(closed, schema))
    if not isinstance(schema, dict):
        return schema
    is_record = schema.get("type") == "object" and "properties" in schema
    inner = {key.replace("oneOf", "anyOf"): closed(value) for key, value in schema.items()}
    return {"additionalProperties": False} | inner if is_record else inner


@cache
def components():
    described = closed(openapi()["components"])
    del described["schemas"]["Failure"]["additionalProperties"]  # a conflict says more
    return described


@cache
def validator(path, method, status):
    responses = openapi()["paths"][path][method]["responses"]
    described = responses["default"] if status >= 400 else responses.get(str(status))
    assert described, f"The schema has no status {status} for {method} {path}"
    # A job's reply is that of whichever route its request went to.
    schema = (
        {} if "*/*" in described["content"] else described["content"]["application/json"]["schema"]
    )
    return Draft202012Validator(closed(schema) | {"components": components()})


@cache
def path_patterns():
    """Those with the fewest parameters come first, as `sweeps/size/` is no sweep's address."""
    paths = sorted(openapi()["paths"], key=lambda path: path.count("{"))
    return {path: re.compile(re.sub("{.*?}", "[^/]+", path)) for path in paths}


def path_in_schema(address):
    return next((path for path, each in path_patterns().items() if each.fullmatch(address)), None)


def mismatch(method, address, status, headers, read_body):
    """How a reply differs from the schema, if it is JSON from one of the API's operations."""
    if headers.get("content-type") != "application/json" or "content-disposition" in headers:
        return None
    path, method = path_in_schema(urlsplit(address).path), method.lower()
    if not path or method not in openapi()["paths"][path]:
        return None
    error = best_match(validator(path, method, status).iter_errors(json.loads(read_body())))
    return (
        error
        and f"{method} {path}, at {error.json_path}, breaks the schema: {error.message[-300:]}"
    )


def check_replies(get_response):
    """The middleware, for requests that are answered in the test's own process."""

    def check(request):
        reply = get_response(request)
        fault = mismatch(
            request.method, request.path, reply.status_code, reply.headers, lambda: reply.content
        )
        assert not fault, fault
        return reply

    return check


def bare_parts():
    """Each place in a reply at which the schema allows any object, or any value at all."""
    described = openapi()
    for path, operations in described["paths"].items():
        for method, operation in operations.items():
            for reply in operation["responses"].values():
                if content := reply.get("content", {}).get("application/json"):
                    yield from bare_within(content["schema"], f"{method} {path}")
    for name, schema in described["components"]["schemas"].items():
        if not name.endswith("Request") and name != "JsonValueData":  # which is free on purpose
            yield from bare_within(schema, name)


def bare_within(schema, place):
    is_typed = schema.keys() & {"type", "$ref", "allOf", "anyOf", "oneOf", "enum", "const"}
    has_parts = "properties" in schema or isinstance(schema.get("additionalProperties"), dict)
    if not is_typed or ("object" in schema.get("type", "") and not has_parts):
        yield place
    for name, part in schema.get("properties", {}).items():
        yield from bare_within(part, f"{place}.{name}")
    for key in ("items", "additionalProperties", "prefixItems", "allOf", "anyOf", "oneOf"):
        parts = schema.get(key)
        for part in parts if isinstance(parts, list) else [parts]:
            if isinstance(part, dict):
                yield from bare_within(part, place)
