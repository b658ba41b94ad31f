"""An in-memory Hub on loopback, for the real client. Each route names the function that calls it.

with serve(home) as hub:
    subprocess.run(command, env=os.environ | hub.environment)
    with hub.in_process():
        model.push_to_hub("team/name")
"""

import base64
import hashlib
import json
import os
import re
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from unittest import mock
from urllib.parse import unquote, urlsplit

import yaml
from huggingface_hub import constants, file_download, set_client_factory
from huggingface_hub.utils import _auth, _http

TOKEN = "hf_MadeUpForTheStandIn"
_ID = r"(?P<name>[^/]+/[^/]+)"
_API, _WEB = rf"/api/(?P<kind>model|space)s/{_ID}", rf"/(?:(?P<kind>space)s/)?{_ID}"
ROUTES = {
    "create": r"POST /api/repos/create",  # HfApi.create_repo
    "info": rf"GET {_API}(?:/revision/main)?",  # HfApi.model_info, HfApi.space_info
    "validate": r"POST /api/validate-yaml",  # HfApi._validate_yaml
    "preupload": rf"POST {_API}/preupload/main",  # _commit_api._fetch_upload_modes
    "batch": rf"POST {_WEB}\.git/info/lfs/objects/batch",  # lfs.post_lfs_batch_info
    "upload": r"PUT /lfs/(?P<oid>\w+)",  # lfs._upload_single_part
    "commit": rf"POST {_API}/commit/main",  # _commit_api._send_commit
    # file_download.get_hf_file_metadata, file_download.http_get
    "resolve": rf"(?:HEAD|GET) {_WEB}/resolve/(?P<revision>[^/]+)/(?P<path>.+)",
}


def is_large(path):
    return path.endswith(".safetensors")


def object_id(path, content):
    if is_large(path):
        return hashlib.sha256(content).hexdigest()
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()


def refusal(status, message, code=""):
    return status, {"error": message}, {"X-Error-Code": code, "X-Error-Message": message}


@dataclass
class Repository:
    private: bool = False
    settings: dict = field(default_factory=dict)
    commits: dict = field(default_factory=dict)
    refs: dict = field(default_factory=dict)

    @property
    def files(self):
        return self.commits[self.refs["main"]]

    def commit(self, files):
        """`files` is the whole tree."""
        name = hashlib.sha1(repr((list(self.commits), files)).encode()).hexdigest()
        self.commits[name], self.refs["main"] = dict(files), name
        return name


class Hub:
    """`faults` maps a pattern for "METHOD /path" to a status, "drop", "truncate" or "corrupt"."""

    def __init__(self, url, home):
        self.url, self.home = url, home
        self.repositories, self.objects, self.faults, self.requests = {}, {}, {}, []
        self.environment = {
            "HF_ENDPOINT": url,
            "HF_HOME": str(home),
            "HF_HUB_CACHE": f"{home}/hub",
            "HF_TOKEN_PATH": f"{home}/token",
            "HF_TOKEN": TOKEN,
            "HF_HUB_DISABLE_XET": "1",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "no_proxy": "127.0.0.1",
        }
        unset = "HF_PROFILE HF_OIDC_RESOURCE HUGGING_FACE_HUB_TOKEN HUGGINGFACE_CO_STAGING"
        unset += " HF_HUB_OFFLINE TRANSFORMERS_OFFLINE HF_HUB_DISABLE_IMPLICIT_TOKEN"
        self.environment |= dict.fromkeys(unset.split(), "")

    def __getitem__(self, name):
        """A model's id, or spaces/ID."""
        return self.repositories[name]

    def add(self, name, files, **fields):
        self.repositories[name] = Repository(**fields)
        self[name].commit({".gitattributes": b"*.safetensors filter=lfs\n", **files})
        return self[name]

    @contextmanager
    def in_process(self):
        """The imported client reaches this Hub and no other, and retries without waiting."""

        def stay_here(request):
            assert str(request.url).startswith(f"{self.url}/"), f"{request.url} is elsewhere"

        def client():
            made = _http.default_client_factory()
            made.event_hooks["request"].append(stay_here)
            return made

        settings = {name: self.environment[name] for name in ("HF_HUB_CACHE", "HF_TOKEN_PATH")}
        settings |= dict.fromkeys(("HF_HUB_DISABLE_XET", "HF_HUB_DISABLE_TELEMETRY"), True)
        settings |= dict.fromkeys(("HF_HUB_OFFLINE", "HF_HUB_DISABLE_IMPLICIT_TOKEN"), False)
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, self.url)
        settings |= {"ENDPOINT": self.url, "HUGGINGFACE_CO_URL_TEMPLATE": template}
        hasty = SimpleNamespace(**vars(time) | {"sleep": lambda seconds: None})
        with (
            mock.patch.dict(os.environ, self.environment),
            mock.patch.multiple(constants, **settings),
            mock.patch.object(_auth, "_PROFILE", None),
            mock.patch.object(_http, "time", hasty),
            mock.patch.object(file_download, "time", hasty),
        ):
            set_client_factory(client)
            try:
                yield self
            finally:
                set_client_factory(_http.default_client_factory)

    def answer(self, request, body, authorization):
        """A status, JSON or bytes, and headers."""
        found = ((route, re.fullmatch(pattern, request)) for route, pattern in ROUTES.items())
        route, match = next((each for each in found if each[1]), (None, None))
        if not route:
            return refusal(404, f"The stand-in has no route for {request}")
        fields = {key: unquote(value or "") for key, value in match.groupdict().items()}
        is_owner = authorization == f"Bearer {TOKEN}"
        if request.startswith("POST") and not is_owner:
            return refusal(401, "Invalid credentials in Authorization header")
        if "name" in fields:
            name = fields["name"] = "spaces/" * (fields.pop("kind") == "space") + fields["name"]
            if name not in self.repositories or (self[name].private and not is_owner):
                return refusal(404 if is_owner else 401, "Repository not found", "RepoNotFound")
        return getattr(self, f"_{route}")(body, **fields)

    def _create(self, body):
        asked = json.loads(body)
        name = "spaces/" * (asked["type"] == "space") + f"{asked['organization']}/{asked['name']}"
        if name in self.repositories:
            return 409, {"error": "You already created this repo", "url": f"{self.url}/{name}"}, {}
        files = {"README.md": b"---\nsdk: gradio\n---\n"} if asked["type"] == "space" else {}
        self.add(name, files, private=asked.get("visibility") == "private", settings=asked)
        return 200, {"url": f"{self.url}/{name}"}, {}

    def _info(self, body, name):
        info = {"id": name.removeprefix("spaces/"), "sha": self[name].refs["main"]}
        siblings = [{"rfilename": path} for path in self[name].files]
        return 200, info | {"private": self[name].private, "siblings": siblings}, {}

    def _validate(self, body):
        try:
            front_matter(json.loads(body)["content"])
        except yaml.YAMLError as error:
            return 400, {"errors": [{"message": str(error)}]}, {}
        return 200, {"errors": [], "warnings": []}, {}

    def _preupload(self, body, name):
        ids = {path: object_id(path, content) for path, content in self[name].files.items()}
        files = [
            {"path": path, "shouldIgnore": False, "oid": ids.get(path)}
            | {"uploadMode": "lfs" if is_large(path) else "regular"}
            for path in (file["path"] for file in json.loads(body)["files"])
        ]
        return 200, {"files": files}, {}

    def _batch(self, body, name):
        objects = json.loads(body)["objects"]
        for each in objects:
            if each["oid"] not in self.objects:
                each["actions"] = {"upload": {"href": f"{self.url}/lfs/{each['oid']}"}}
        return 200, {"transfer": "basic", "objects": objects}, {}

    def _upload(self, body, oid):
        if hashlib.sha256(body).hexdigest() != oid:
            return refusal(400, "The content does not match its checksum")
        self.objects[oid] = body
        return 200, b"", {}

    def _commit(self, body, name):
        files = dict(self[name].files)
        for step in map(json.loads, body.splitlines()[1:]):
            key, value = step["key"], step["value"]
            if key == "file":
                files[value["path"]] = base64.b64decode(value["content"])
            elif key == "lfsFile" and value["oid"] in self.objects:
                files[value["path"]] = self.objects[value["oid"]]
            elif key == "deletedFile" and value["path"] in files:
                del files[value["path"]]
            else:
                return refusal(400, f"Cannot apply {key} to {value['path']}")
        commit = self[name].commit(files)
        return 200, {"commitOid": commit, "commitUrl": f"{self.url}/{name}/commit/{commit}"}, {}

    def _resolve(self, body, name, revision, path):
        commit = self[name].refs.get(revision, revision)
        if commit not in self[name].commits:
            return refusal(404, f"Invalid rev id: {revision}", "RevisionNotFound")
        if (content := self[name].commits[commit].get(path)) is None:
            return refusal(404, "Entry not found", "EntryNotFound")
        return 200, content, {"X-Repo-Commit": commit, "ETag": f'"{object_id(path, content)}"'}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, request = self.server.hub, f"{self.command} {urlsplit(self.path).path}"
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        hub.requests.append(request)
        fault = next((f for pattern, f in hub.faults.items() if re.search(pattern, request)), None)
        if fault == "drop":
            return
        authorization = self.headers.get("Authorization")
        if isinstance(fault, int):  # It quotes the token, to show whether that is passed on.
            status, content, headers = refusal(fault, f"Out of order for {authorization}")
        else:
            status, content, headers = hub.answer(request, body, authorization)
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            broken = {"truncate": content[: len(content) // 2], "corrupt": content[::-1]}
            self.wfile.write(broken.get(fault, content))

    do_HEAD = do_POST = do_PUT = do_GET

    def log_message(self, *args):
        pass


def front_matter(text):
    return yaml.safe_load(text.removeprefix("---\n").split("\n---\n")[0])


@contextmanager
def serve(home):
    """`home` is a folder for the client's cache."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.hub = Hub(f"http://127.0.0.1:{server.server_port}", home)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server.hub
        finally:
            server.shutdown()
