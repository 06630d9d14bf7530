"""A scripted OpenAI-compatible server. Unless scripted otherwise, it plays each role plainly and honestly."""

import json
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import ThreadingHTTPServer

from agents.llm import dialects
from agents.verifier.trial import FALSE_CASES
from tests.support.handling import QuietHandler

ROLES = (
    "Planner",
    "Researcher",
    "Executor",
    "Reasoner",
    "Reviewer",
    "Synthesizer",
    "Author",
    "Assessor",
    "Proofreader",
)


@dataclass
class Raw:
    """An HTTP answer, for playing a provider's errors and oddities."""

    status: int
    body: object = ""
    headers: dict[str, str] = field(default_factory=dict)


@dataclass
class Text:
    """A completion whose text, or ending, is given as it is."""

    content: str
    finish_reason: str = "stop"


@dataclass
class Asked:
    role: str  # one of ROLES in lower case, "judge", or "test" for an admin's Test button
    brief: dict
    body: dict
    headers: object = None

    @property
    def material(self):
        return self.brief.get("material", [])


def plan_research(asked):
    titles, query = ("Origins", "Numbers", "Prospects"), asked.brief["goal"]
    subtasks = [{"title": title, "intent": f"{title} of it", "query": query} for title in titles]
    return {"title": "Findings", "subtasks": subtasks}


def plan(asked):
    if "playbooks" not in asked.brief:
        return plan_research(asked)
    subtasks = [
        {"key": "facts", "role": "researcher", "title": "Facts", "intent": "What the documents say"},
        {"key": "risks", "role": "researcher", "title": "Risks", "intent": "What could go wrong"},
        {"key": "meaning", "role": "reasoner", "title": "Meaning", "intent": "What follows"},
    ]
    subtasks[0]["queries"] = [
        asked.brief["goal"][:200],
        *(item.get("document", "") for item in asked.material[:3]),
    ]
    subtasks[1]["queries"] = ["risk late delay payment", "风险 逾期 付款"]
    subtasks[2]["depends_on"] = ["facts", "risks"]
    if asked.brief.get("table_count"):
        subtasks.append({"key": "figures", "role": "executor", "title": "Figures", "intent": "Totals"})
    titles = [part["title"] for part in asked.brief.get("template", [])] or [
        task["title"] for task in subtasks
    ]
    keys = [task["key"] for task in subtasks]
    outline = [{"title": title, "subtasks": keys[n :: len(titles)]} for n, title in enumerate(titles)]
    playbook = asked.brief["playbooks"][0]["name"]
    return {
        "playbook": playbook,
        "title": "Findings",
        "subtasks": subtasks,
        "outline": outline,
        "acceptance": ["Cited"],
    }


def research(asked):
    claims = []
    for passage in [item for item in asked.material if "passage" in item][:3]:
        sentence = max(re.split(r"\n|(?<=[.]) |(?<=。)", passage["text"]), key=len).strip()
        claims.append(
            {"text": f"On record: {sentence}", "quotes": [{"passage": passage["passage"], "text": sentence}]}
        )
    return {"claims": claims, "conclusions": ["Read."]}


def execute(asked):
    counted = [item for item in asked.material if item.get("columns") == ["n"]]
    if counted:
        return {
            "claims": [
                {"text": f"The table has {counted[0]['rows'][0][0]} rows.", "result": counted[0]["result"]}
            ]
        }
    table = next((item["table"] for item in asked.material if "table" in item), None)
    if not table:
        return {"claims": []}
    return {"calls": [{"tool": "sql", "arguments": {"queries": [f'SELECT count(*) AS n FROM "{table}"']}}]}


def reason(asked):
    if drafts := asked.brief.get("drafts"):
        return {"keep": [draft["id"] for draft in drafts if isinstance(draft, dict)]}
    first = asked.material[0]
    return {"claims": [{"text": f"It follows that: {first['text']}", "premises": [first["claim"]]}]}


def proofread(asked):
    return {"checklist": [{"item": item, "result": "passed"} for item in asked.brief.get("acceptance", [])]}


def synthesize(asked):
    return {
        "paragraphs": [
            {"sentences": [{"text": item["text"], "claims": [item["claim"]]} for item in asked.material]}
        ]
    }


def judge(asked):
    """Accepts every real claim. It passes the trial that a judge is given, as a capable model would."""
    false = {case.claim for case in FALSE_CASES}
    return {
        "rulings": [
            {"id": item["id"], "verdict": "unsupported" if item["claim"] in false else "supported"}
            for item in asked.material
        ]
    }


PLAYS = {
    "planner": plan,
    "researcher": research,
    "executor": execute,
    "reasoner": reason,
    "reviewer": lambda asked: {"conflicts": []},
    "author": lambda asked: {"claims": []},
    "assessor": lambda asked: {"assessments": []},
    "proofreader": proofread,
    "synthesizer": synthesize,
    "judge": judge,
    "test": lambda asked: asked.brief,
}


class ModelServer:
    """`script[role]` takes the `Asked` and gives a dict, `Text` or `Raw`; None plays the role as usual.

    `script["*"]` is tried first, for every role.
    """

    def __init__(self, *, delay=0.0):
        self.delay = delay
        self.script: dict[str, Callable] = {}
        self.requests: list[Asked] = []
        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler, bind_and_activate=False)
        self._server.request_queue_size = 256
        self._server.server_bind()
        self._server.server_activate()
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        dialects._memory.cache_clear()  # an earlier server may have had this port
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def asked(self, role):
        return [request for request in self.requests if request.role == role]

    def answer(self, body, headers=None):
        opening = body["messages"][0]["content"].partition("\n")[0][:40]
        role = next((role.lower() for role in ROLES if role in opening), "judge")
        role = "test" if "tests a connection" in opening else role
        asked = Asked(role, json.loads(body["messages"][1]["content"]), body, headers)
        self.requests.append(asked)
        self.closing.wait(self.delay)
        for play in (self.script.get("*"), self.script.get(role), PLAYS[role]):
            if play and (reply := play(asked)) is not None:
                break
        if isinstance(reply, Raw):
            return reply
        text = reply if isinstance(reply, Text) else Text(json.dumps(reply, ensure_ascii=False))
        message = {"role": "assistant", "content": text.content}
        completion = {"id": "scripted", "object": "chat.completion", "created": 0, "model": body["model"]}
        completion["choices"] = [{"index": 0, "finish_reason": text.finish_reason, "message": message}]
        prompt_tokens = len(json.dumps(body["messages"], ensure_ascii=False).encode()) // 4
        completion["usage"] = {"prompt_tokens": prompt_tokens, "completion_tokens": len(text.content) // 4}
        return Raw(200, completion)


class _Handler(QuietHandler):
    def do_POST(self):
        length = int(self.headers["Content-Length"])
        if len(request := self.rfile.read(length)) < length:
            return  # the client was killed in mid-request
        raw = self.server.model.answer(json.loads(request), self.headers)
        is_text = isinstance(raw.body, str)
        content = (raw.body if is_text else json.dumps(raw.body)).encode()
        headers = {
            "Content-Type": "text/html" if is_text else "application/json",
            "Content-Length": len(content),
        }
        try:
            self.send_response(raw.status)
            for name, value in (headers | raw.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)
        except ConnectionError:
            pass  # the client gave up, as a cancelled attempt does
