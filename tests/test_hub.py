"""The real Hub client against a stand-in on loopback. It reads its address at import."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

COMMIT = "a" * 40


@pytest.fixture
def maclasa_with_hub(tiny_folder, tmp_path):
    """Runs the CLI against a Hub that has the tiny checkpoint as team/tiny, at the tag v1."""
    files = {
        f"/team/tiny/resolve/{revision}/{path.name}": path.read_bytes()
        for revision in ("v1", COMMIT)
        for path in tiny_folder.iterdir()
    }

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            content = files.get(self.path, b"")
            self.send_response(200 if content else 404)
            if not content:
                self.send_header("X-Error-Code", "RepoNotFound")
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", f'"{hashlib.sha256(content).hexdigest()}"')
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        environment = os.environ | {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(tmp_path / "home"),
            "HF_HUB_CACHE": str(tmp_path / "home" / "hub"),
            "HF_HUB_DISABLE_XET": "1",
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1",
        }
        command = [sys.executable, "-m", "maclasa", "generate", "-n", "1", "--seed", "0"]
        yield lambda *args: subprocess.run(
            [*command, *args], env=environment, capture_output=True, text=True, timeout=120
        )
        server.shutdown()


def test_a_hub_id_loads_like_its_folder(maclasa_with_hub, tiny_model):
    result = maclasa_with_hub("--checkpoint", "team/tiny", "--revision", "v1")
    assert result.stdout.strip() == tiny_model.generate(seed=0)[0].text, result.stderr


def test_a_missing_repository_is_named_in_one_line(maclasa_with_hub):
    result = maclasa_with_hub("--checkpoint", "team/absent")
    (line,) = result.stderr.splitlines()
    assert result.returncode == 2
    assert "team/absent" in line


def test_a_backbone_that_cannot_be_downloaded_is_named_in_one_line(
    maclasa_with_hub, tiny_folder, tmp_path
):
    path = shutil.copytree(tiny_folder, tmp_path / "copy") / "maclasa.json"
    manifest = json.loads(path.read_text())
    manifest["architecture"]["writer"]["name"] = "team/backbone"
    path.write_text(json.dumps(manifest))
    (line,) = maclasa_with_hub("--checkpoint", str(path.parent)).stderr.splitlines()
    assert "Cannot download or read the pretrained model team/backbone" in line
