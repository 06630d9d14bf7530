"""Install FlowNex outside the checkout, from a built wheel and from git, and use each as a newcomer would.

This downloads packages, so it is `make test-install` and no part of `make test`.
"""

import json
import re
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from tests.support.product import Product

CHECKOUT = Path(__file__).resolve().parents[2]
SAMPLES = """
import django, json
django.setup()
from graphs.samples import SAMPLES
print(json.dumps([
    [sample.goal, sample.sources, "--template", sample.template, "--policy", sample.policy]
    for sample in SAMPLES.values()
], default=str))
"""


def build_wheel(folder):
    # `build` makes the wheel from the source archive, so this checks that too.
    subprocess.run([sys.executable, "-m", "build", "--quiet", "--outdir", folder, CHECKOUT], check=True)
    [wheel] = folder.glob("*.whl")
    return wheel


def install(requirement, environment):
    pip(environment, "install", "--no-compile", "--constraint", CHECKOUT / "constraints.txt", requirement)


def pip(environment, *arguments):
    command = [sys.executable, "-m", "pip", "--python", environment, "--quiet", "--disable-pip-version-check"]
    subprocess.run([*command, *arguments], check=True)


def run_samples(product, environment):
    invocation = product.invocation(DJANGO_SETTINGS_MODULE="flownex.settings")
    invocation["args"] = [environment / "bin" / "python", "-c", SAMPLES]
    samples = json.loads(subprocess.check_output(**invocation))
    assert samples
    for arguments in samples:
        assert Path(arguments[1]).is_relative_to(environment), arguments
        done = product.run("run", *arguments, "--format", "json")
        assert done.returncode == 0, done.stderr
        task = json.loads(done.stdout)
        assert task["unread"] == [], task["unread"]
        cited = [
            citation for claim in task["claims"] if claim["in_report"] for citation in claim["citations"]
        ]
        assert any(citation["quote"] for citation in cited), "The report quotes nothing."
        assert any(citation["query"] for citation in cited), "The report computes nothing."


def serve_pages(product):
    server = product.serve()
    page = server.request("GET", "/", follow_redirects=True).raise_for_status().text
    assets = re.findall(r'(?:href|src)="(/static/[^"]+)"', page)
    kinds = {server.request("GET", path).raise_for_status().headers["Content-Type"] for path in assets}
    assert any(kind.startswith("text/css") for kind in kinds), f"The page has no style sheet: {assets}"
    chinese = server.request("GET", "/account/sign-in/", headers={"Accept-Language": "zh-CN"}).text
    assert "使用单点登录" in chinese, "The Chinese catalogue is not installed."
    assert server.stop() == 0, server.output


def main():
    with tempfile.TemporaryDirectory(prefix="flownex-installs-") as name:
        folder = Path(name).resolve()
        requirements = {"wheel": build_wheel(folder / "dist"), "git": f"git+{CHECKOUT.as_uri()}"}
        environment = folder / "environment"
        venv.create(environment, symlinks=True)
        for kind, requirement in requirements.items():
            install(requirement, environment)
            with Product(folder / f"{kind}-home", command=[environment / "bin" / "flownex"]) as product:
                run_samples(product, environment)
                serve_pages(product)
            print(f"The {kind} install runs the samples and serves styled pages.", flush=True)
            pip(environment, "uninstall", "--yes", "flownex")  # its dependencies stay for the next


if __name__ == "__main__":
    main()
