"""Middleware that holds every reply of the API, in every test, to the OpenAPI schema."""

import json
import re
from functools import cache

from drf_spectacular.generators import SchemaGenerator
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match


@cache
def openapi():
    return SchemaGenerator().get_schema(public=True)


def closed(schema):
    """Clients should allow for new keys, but here a key that the schema lacks is a fault."""
    if isinstance(schema, list):
        return list(map(closed, schema))
    if not isinstance(schema, dict):
        return schema
    is_record = schema.get("type") == "object" and "properties" in schema and "title" in schema
    inner = {key.replace("oneOf", "anyOf"): closed(value) for key, value in schema.items()}
    return {"additionalProperties": False} | inner if is_record else inner


@cache
def components():
    return closed(openapi()["components"])


@cache
def validator(path, method, status):
    responses = openapi()["paths"][path][method]["responses"]
    described = responses["default"] if status >= 400 else responses.get(str(status))
    assert described, f"The schema has no status {status} for {method} {path}"
    schema = described["content"]["application/json"]["schema"]
    return Draft202012Validator(closed(schema) | {"components": components()})


def path_in_schema(address):
    paths = openapi()["paths"]
    matching = (path for path in paths if re.fullmatch(re.sub("{.*?}", "[^/]+", path), address))
    return min(matching, key=lambda path: path.count("{"), default=None)


def check_replies(get_response):
    def check(request):
        reply = get_response(request)
        if reply.get("Content-Type") != "application/json" or "Content-Disposition" in reply:
            return reply
        path, method = path_in_schema(request.path), request.method.lower()
        if path and method in openapi()["paths"][path]:
            errors = validator(path, method, reply.status_code).iter_errors(
                json.loads(reply.content)
            )
            if error := best_match(errors):
                place = f"{request.method} {path}, at {error.json_path}"
                raise AssertionError(f"{place} is not as the schema says: {error.message[-300:]}")
        return reply

    return check
