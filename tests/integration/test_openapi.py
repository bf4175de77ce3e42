"""/openapi.json is a valid document, and true of the server that it comes from."""

import json
import shutil
import subprocess
from pathlib import Path
from urllib.parse import urljoin

import jsonschema
import pytest

from frontends import COMMANDS
from harness import ROOT, free_port
from harness.process import PATIENCE, find_program

# From Debian's openapi-specification package.
SPECIFICATION = Path("/usr/share/openapi-specification/schemas/v3.0/schema.json")
ADMIN, READ = "admin-secret-0123456789", "read-secret-0123456789"
ROW = {"prefix": "L"}
SERIES = {"series": "daily", "date": "2026-12-31", "vars": {"branch": "SH"}}

SUCCESSES = [
    ("next", {**ROW, "length": 4, "seqName": "ledgered", "key": "k"}), ("next", SERIES),
    ("generate", {**ROW, "size": 2}), ("generate", {**ROW, "size": 0}),
    ("preview", ROW), ("preview", SERIES), ("info", ROW), ("info", {"id": 1, "backend": "main"}),
    ("create", {"prefix": "A", "seqName": "a", "sequence": 2 ** 63 - 1, "codeLength": 6, "sort": 1,
                "remark": "full"}),
    ("create", {"prefix": "B"}),
    ("update", {"id": 4, "version": 0, "remark": "edited", "seqName": None, "force": False}),
    ("advance", {**ROW, "sequence": 9, "reason": "moved"}), ("delete", {"id": 4}),
    ("page", {"current": 1, "size": 50}), ("page", {"prefix": "nothing"}),
    ("ledger/void", {**ROW, "code": "L0001", "reason": "torn"}),
    ("ledger/page", ROW), ("ledger/page", {**ROW, "after": 1}), ("ledger/export", ROW),
    ("ledger/confirm", {**ROW, "code": "L0002", "ref": "doc-2"}), ("ledger/audit", ROW),
    ("ledger/page", {**ROW, "open": True, "kind": "draw", "number": 3, "from": "2020-01-01"}),
    ("ledger/rewind", {**ROW, "sequence": 5, "reason": "a slip"}),
    ("limit", {**ROW, "max": 500, "validUntil": "2999-12-31", "closed": True}),
    ("limit", {**ROW, "max": "none", "validUntil": "none", "closed": "none"}),
    ("series/define", {"name": "lot", "tenant": "t", "pattern": "{site}{till}{n:3}", "start": 5,
                       "vars": {"site": ["A", "B"], "till": "*"}, "ledger": True}),
    ("series/info", {"name": "lot", "tenant": "t"}), ("series/page", {}),
    ("series/undefine", {"name": "lot", "tenant": "t"}),
    ("parse", {"code": "SH26-001"}), ("parse", {"code": "L0002"}), ("ledger/audit", SERIES),
    ("ledger/page", SERIES), ("advance", {**SERIES, "sequence": 7, "dryRun": True}),
    ("backend/list", {}), ("token/info", {}),
]
FAILURES = [
    ("invalid", "next", {"prefix": " "}), ("invalid", "ledger/export", {"prefix": " "}),
    ("no_id", "update", {}), ("no_version", "update", {"id": 1, "sequence": 99}),
    ("not_found", "info", {"prefix": "NONE"}), ("duplicate", "create", ROW),
    ("stale_version", "update", {"id": 1, "version": 999}), ("would_repeat", "delete", {"id": 1}),
    ("exhausted", "next", {"prefix": "A"}), ("unavailable", "next", {"prefix": "DOWN"}),
    ("unavailable", "tenant/page", {}),  # which asks every backend
    ("withdrawn", "ledger/confirm", {**ROW, "code": "L0001"}),
    ("key_reused", "generate", {**ROW, "key": "k", "size": 5}),
    ("out_of_order", "next", {**SERIES, "date": "2026-12-30"}),
]


@pytest.fixture
def described(serve, sqlite):
    down = {"name": "down", "driver": "pgsql", "host": "127.0.0.1", "port": free_port(),
            "database": "none", "user": "none"}
    server = serve(
        sqlite, down, rules=[{"match": "L", "ledger": True}, {"match": "DOWN", "backend": "down"}],
        series=[{"name": "daily", "pattern": "{branch}{yy}-{n:3}", "vars": {"branch": ["SH"]},
                 "ledger": True, "ordered_dates": True}],
        tokens=[{"name": "root", "secret": ADMIN, "role": "admin"},
                {"name": "audit", "secret": READ, "role": "read"}])
    client = server.http(token=ADMIN)
    document = client.get("/openapi.json").json
    return client, document


def resolved(document, node):
    """The node with every reference replaced; one that leads nowhere is a KeyError."""
    if isinstance(node, list):
        return [resolved(document, each) for each in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        target = document
        for step in node["$ref"].removeprefix("#/").split("/"):
            target = target[step]
        return resolved(document, target)
    return {key: resolved(document, value) for key, value in node.items()}


def strict(schema):
    """OpenAPI's dialect as JSON Schema, refusing members that the document does not mention."""
    schema = dict(schema)
    if "oneOf" in schema:
        return {"oneOf": list(map(strict, schema["oneOf"]))}
    if isinstance(schema.get("additionalProperties"), dict):
        schema["additionalProperties"] = strict(schema["additionalProperties"])
    if schema.get("nullable"):
        schema["type"] = [schema["type"], "null"]
    if "items" in schema:
        schema["items"] = strict(schema["items"])
    if "properties" in schema:
        schema["properties"] = {name: strict(each) for name, each in schema["properties"].items()}
        schema.setdefault("additionalProperties", False)
    assert "type" in schema or "enum" in schema, f"{schema} would accept anything"
    return schema


def validate(value, schema):
    jsonschema.Draft4Validator(strict(schema)).validate(value)


def path_of(operation):
    return "/micro-seq/" + (operation if "/" in operation else f"sequence/{operation}")


def entry(document, path):
    (found,) = resolved(document, document["paths"][path]).values()
    return found


def check_request(described, params):
    if "requestBody" in described:
        validate(params, described["requestBody"]["content"]["application/json"]["schema"])
    else:
        known = {each["name"]: each["schema"] for each in described.get("parameters", [])}
        validate(params, {"type": "object", "properties": known})


def check_reply(described, reply):
    responses = described["responses"]
    response = responses.get(str(reply.status)) or responses["default"]
    kind = reply.headers.get_content_type()
    validate(reply.json if kind == "application/json" else reply.text,
             response["content"][kind]["schema"])


def test_the_document_is_valid(described):
    _, document = described
    jsonschema.Draft4Validator(json.loads(SPECIFICATION.read_text())).validate(document)
    entries = [entry(document, path) for path in document["paths"]]
    assert len({each["operationId"] for each in entries}) == len(entries)
    assert all(each["summary"] for each in entries)
    (scheme,) = {name for choice in document["security"] for name in choice}
    assert document["components"]["securitySchemes"][scheme]["scheme"] == "bearer"


def test_it_has_every_operation_with_its_method(described):
    client, document = described
    assert {path_of(name) for name in (*COMMANDS, "ledger/export")} <= set(document["paths"])
    for path, methods in document["paths"].items():
        for method in ("get", "post"):
            reply = client.fetch(method.upper(), path)
            assert (reply.status != 405) == (method in methods), (method, path, reply)
            check_reply(entry(document, path), reply)


def test_real_requests_and_replies_match_it(described):
    client, document = described
    for error, operation, params in [(None, *case) for case in SUCCESSES] + FAILURES:
        reply = client.call(operation, **params)
        assert reply.error == error if error else reply.status == 200, (operation, params, reply)
        check_request(entry(document, path_of(operation)), params)
        check_reply(entry(document, path_of(operation)), reply)
    for headers, status in [({"Authorization": "Bearer wrong"}, 401),
                            ({"Authorization": f"Bearer {READ}"}, 403),
                            ({"Accept-Language": "zh"}, 200)]:
        for operation in ("next", "generate"):
            reply = client.call(operation, headers=headers, **ROW)
            assert reply.status == status
            check_reply(entry(document, path_of(operation)), reply)
    assert set(document["paths"]) - {path_of("tenant/page")} == {
        path_of(operation) for operation, _ in SUCCESSES}


def test_it_names_the_header_of_a_replay(described):
    _, document = described
    assert {path for path in document["paths"] if "Idempotent-Replayed"
            in entry(document, path)["responses"]["200"].get("headers", {})} \
        == {path_of("next"), path_of("generate")}


def test_its_records_have_names(described):
    _, document = described
    schemas = document["components"]["schemas"]
    assert {"Sequence", "Entry", "Series", "Audit", "Backend", "Token", "Error"} <= set(schemas)
    reply = document["paths"][path_of("info")]["get"]["responses"]["200"]
    assert reply["content"]["application/json"]["schema"]["properties"]["data"] \
        == {"$ref": "#/components/schemas/Sequence"}


def test_its_schemas_are_tight_enough_to_catch_a_wrong_reply(described):
    client, document = described
    reply = client.call("create", prefix="A")
    good, row = reply.json, reply.data
    for wrong in ({**row, "sequence": "0"}, {**row, "id": None}, {**row, "extra": 1}, {}, [row]):
        reply.body = json.dumps({**good, "data": wrong})
        with pytest.raises(jsonschema.ValidationError):
            check_reply(entry(document, path_of("create")), reply)


def test_its_server_is_wherever_the_document_was_found(described):
    (server,) = described[1]["servers"]
    for root in ("http://localhost:8080/", "https://seq.example.com:8443/numbers/"):
        assert urljoin(root + "openapi.json", server["url"]) == root


def test_a_map_in_a_query_is_a_deep_object(described):
    _, document = described
    maps = [each for path in document["paths"]
            for each in entry(document, path).get("parameters", [])
            if each["schema"]["type"] == "object"]
    assert {(each["name"], each["style"], each["explode"]) for each in maps} \
        == {("vars", "deepObject", True)}


def test_the_tenants_match_it(server):
    server.call("next", prefix="A", tenant="t").data
    with server.http() as client:
        document, reply = client.fetch("GET", "/openapi.json"), client.call("tenant/page")
    assert reply.data["total"] == 1
    check_reply(entry(document.json, path_of("tenant/page")), reply)


def test_a_generated_client_passes_strict_typescript_and_works(described, tmp_path):
    def node(*args):
        done = subprocess.run([find_program("node"), *args], cwd=tmp_path, capture_output=True,
                              encoding="utf-8", timeout=3 * PATIENCE)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    client, document = described
    tools = ROOT / "tests/openapi-client"
    assert (tools / "node_modules").exists(), f"run `npm ci` in {tools}, as scripts/test does"
    (tmp_path / "node_modules").symlink_to(tools / "node_modules")
    for name in ("client.ts", "package.json"):
        shutil.copy(tools / name, tmp_path)
    (tmp_path / "openapi.json").write_text(json.dumps(document))

    node("node_modules/.bin/openapi-typescript", "openapi.json", "-o", "schema.ts")
    node("node_modules/.bin/tsc", "--strict", "--skipLibCheck", "--module", "nodenext", "--target",
         "es2022", "client.ts")
    output = node("--input-type=module", "-e", 'import { run } from "./client.js"; '
                  "console.log(JSON.stringify(await run(...process.argv.slice(1))))",
                  "http://{}:{}".format(*client.address), ADMIN)
    assert json.loads(output) == {"code": "SH26-001", "codes": ["SH26-002", "SH26-003"],
                                  "counter": 3, "error": "invalid", "limits": [9, None],
                                  "sites": ["A", "B,C"], "branch": "SH", "open": [[1, 1], [2, 3]],
                                  "audited": [["SH26-", 3]], "early": "out_of_order",
                                  "replayed": [None, "true"]}
