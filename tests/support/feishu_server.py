"""A stand-in for Feishu's open platform on a loopback port: tokens, uploads, imports and sharing."""

import json
import re
import threading
from collections import defaultdict
from contextlib import contextmanager
from email import message_from_bytes, policy
from http.server import ThreadingHTTPServer

from tests.support.handling import QuietHandler

APP_ID, SECRET = "cli_a1b2", "s3cret-of-the-app"
LOSE_ANSWER = object()


class FeishuServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.faults = defaultdict(list)  # by step: codes to answer with first, or LOSE_ANSWER
        self.polls = [{"job_status": 1}, {"job_status": 0}]  # the answers before an import is done
        self.extra, self.uploads, self.documents, self.shares, self.tokens = [], [], [], [], 0

    def token(self, body, path):
        if body != {"app_id": APP_ID, "app_secret": SECRET}:
            return {"code": 99991543}
        self.tokens += 1
        return {"tenant_access_token": f"t-{self.tokens}", "expire": 7200}

    def upload(self, body, path):
        wanted = {"obj_type": "docx", "file_extension": body["file_name"].rsplit(".")[-1]}
        sized = int(body["size"]) == len(body["file"].encode())
        if not (sized and body["parent_type"] == "ccm_import_open" and json.loads(body["extra"]) == wanted):
            return {"code": 1061002}
        self.uploads.append(body)
        return {"data": {"file_token": str(len(self.uploads) - 1)}}

    def start(self, body, path):
        upload = self.uploads[int(body["file_token"])]
        if not upload["file_name"].endswith(f".{body['file_extension']}") or body["type"] != "docx":
            return {"code": 1069910}
        self.documents.append({**body, "text": upload["file"]})
        return {"data": {"ticket": str(len(self.documents))}}

    def poll(self, body, path):
        token = f"doc{path.rsplit('/')[-1]}"
        done = {"job_status": 0, "token": token, "url": f"{self.url}/docx/{token}", "extra": self.extra}
        return {"data": {"result": self.polls.pop(0) if self.polls else done}}

    def share(self, body, path):
        self.shares.append((path.split("/")[-2], body["member_type"], body["member_id"]))
        return {"data": {}}


_STEPS = {
    "POST /open-apis/auth/v3/tenant_access_token/internal": "token",
    "POST /open-apis/drive/v1/medias/upload_all": "upload",
    "POST /open-apis/drive/v1/import_tasks": "start",
    r"GET /open-apis/drive/v1/import_tasks/\d+": "poll",
    r"POST /open-apis/drive/v1/permissions/\w+/members\?type=docx": "share",
}


class _Handler(QuietHandler):
    def do_POST(self):
        server, body = self.server, self._body()
        step = next((s for p, s in _STEPS.items() if re.fullmatch(p, f"{self.command} {self.path}")), None)
        if not step:
            return self.send_error(404)
        fault = server.faults[step].pop(0) if server.faults[step] else None
        if step != "token" and self.headers["Authorization"] != f"Bearer t-{server.tokens}":
            fault = 99991663
        reply = {"code": fault} if isinstance(fault, int) else getattr(server, step)(body, self.path)
        if fault is LOSE_ANSWER:
            return None
        self.send_response(400 if fault == 99991400 else 200)
        self.send_header("x-ogw-ratelimit-reset", "0")
        self.end_headers()
        return self.wfile.write(json.dumps({"code": 0, "msg": "", **reply}).encode())

    do_GET = do_POST

    def _body(self):
        kind, raw = self.headers["Content-Type"], self.rfile.read(int(self.headers["Content-Length"] or 0))
        if not (kind or "").startswith("multipart/"):
            return json.loads(raw or "null")
        form = message_from_bytes(f"Content-Type: {kind}\r\n\r\n".encode() + raw, policy=policy.HTTP)
        return {
            part.get_param("name", header="content-disposition"): part.get_payload(decode=True).decode()
            for part in form.iter_parts()
        }


@contextmanager
def feishu_server():
    with FeishuServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
