"""Installs triax as users do, each way in a clean environment, and uses it there.

    python tests/package.py [wheel | sdist | git]... [--versions newest | pinned | lowest]
                            [--python PATH]

The wheel and the sdist are built from the files as they are, and `git` takes the last commit.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import mock_api

ROOT = Path(__file__).resolve().parents[1]
WAYS = ("wheel", "sdist", "git")
# A locale without UTF-8, a console without Chinese, and no file opened in the locale's encoding.
NARROW = {
    "LC_ALL": "C",
    "PYTHONCOERCECLOCALE": "0",
    "PYTHONUTF8": "0",
    "PYTHONIOENCODING": "cp1252",
    "PYTHONWARNDEFAULTENCODING": "1",
    "PYTHONWARNINGS": "default::EncodingWarning",
}
IMPORT_ALL = """
import importlib, importlib.util, pkgutil, triax
assert not any(map(importlib.util.find_spec, ("torch", "transformers", "datasets", "ray")))
of_extras = ("triax.models.local.", "triax.models.cluster.", "triax.models.vllm.")
for module in pkgutil.walk_packages(triax.__path__, "triax."):
    if not module.name.startswith(("triax.__", *of_extras)):
        importlib.import_module(module.name)
"""


def call(*command, cwd, code=0, env=None):
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, check=False)
    said = (done.stdout + done.stderr).decode(errors="replace")
    if done.returncode != code or "Traceback" in said:
        sys.exit(f"{' '.join(map(str, command))} ended with {done.returncode}:\n{said}")
    return said


def built(way, work):
    """What pip is given."""
    if way == "git":
        call("git", "clone", "--quiet", ROOT, work / "clone", cwd=work)
        return f"git+{(work / 'clone').as_uri()}"
    call(sys.executable, "-m", "hatchling", "build", "-t", way, "-d", work / "dist", cwd=ROOT)
    return next((work / "dist").iterdir())


def constraints(versions):
    if versions == "lowest":
        project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
        return "\n".join(re.sub(r">=([^,]*).*", r"==\1", each) for each in project["dependencies"])
    return (ROOT / "constraints.txt").read_text("utf-8") if versions == "pinned" else ""


def installed(python, source, versions, work):
    """The folder of the new environment's programs."""
    (work / "constraints.txt").write_text(constraints(versions), "utf-8")
    call(python, "-m", "venv", "--without-pip", work / "env", cwd=work)
    pip = (sys.executable, "-m", "pip", "--python", work / "env", "install", "--no-compile")
    call(*pip, "--constraint", "constraints.txt", source, cwd=work)
    return work / "env" / ("Scripts" if os.name == "nt" else "bin")


def use(programs, work, api):
    foreign = ("OPENAI_", "ANTHROPIC_", "PYTHON", "TRIAX_")
    env = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
    env |= {**NARROW, "TRIAX_CACHE": str(work / "cache")}

    def triax(*arguments, code=0):
        said = call(programs / "triax", *arguments, cwd=work, code=code, env=env)
        warned = [line for line in said.splitlines() if "EncodingWarning" in line]
        assert not any(f"{os.sep}triax{os.sep}" in line for line in warned), warned
        return said

    call(programs / "python", "-c", IMPORT_ALL, cwd=work, env=env)
    one, other = work / "run #1 (100%)", work / "other"
    triax("run", "industry", "--limit", "40", "-m", api.model, "--out", one)
    scores = map(json.loads, (one / "scores.jsonl").read_bytes().splitlines())
    assert sum(score["variant"] == "original" for score in scores) == 40
    page = (one / "report.html").read_text("utf-8")
    assert all(part in page for part in ("<style", "<script", "<svg", "</html>")), "half a page"

    second = api.model.replace("mock", "other")
    triax("run", "industry", "--limit", "40", "--variants", "none", "-m", second, "--out", other)
    triax("compare", one, other, "--out", "compared", "--lang", "zh")
    triax("report", other, "--format", "xlsx", "--out", "results.xlsx")
    triax("rate", other, "--export", "sheet.xlsx")
    for name in ("compared/report.html", "results.xlsx", "sheet.xlsx"):
        assert (work / name).stat().st_size > 2000, name
    assert "cmmlu" in triax("list")
    triax("preview", "industry")

    (work / "own.py").write_text("def ask(prompt):\n    return 'A'\n", "utf-8")
    (work / "bank.csv").write_text("question,answer\nName the metal Fe.,iron\n", "utf-8")
    triax("run", "bank.csv", "-m", "python:own.py:ask", "--metric", "bleu,rouge_l,f1")
    (work / "code.csv").write_text("question,answer,syntax\nCopy b.,a = b,python\n", "utf-8")
    said = triax("run", "code.csv", "-m", "python:own.py:ask", "--metric", "codebleu")
    assert "pip install 'triax[code]'" in " ".join(said.split()), said
    for extra, arguments in {
        "local": ("bank.csv", "-m", "HuggingFaceTB/SmolLM2-135M-Instruct"),
        "vllm": ("bank.csv", "-m", "vllm:HuggingFaceTB/SmolLM2-135M-Instruct"),
        "hf": ("hf:org/name", "-m", api.model),
        "ray": ("bank.csv", "-m", "python:own.py:ask", "--ray", "local"),
    }.items():
        said = triax("run", *arguments, code=2)
        assert f"pip install 'triax[{extra}]'" in said, said


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ways", nargs="*", default=WAYS, help=", ".join(WAYS))
    parser.add_argument("--python", default=sys.executable, help="The one to install into.")
    parser.add_argument("--versions", choices=("newest", "pinned", "lowest"), default="newest")
    given = parser.parse_args()
    for way in given.ways:
        with tempfile.TemporaryDirectory() as folder, mock_api.Api() as api:
            work = Path(folder)
            programs = installed(given.python, built(way, work), given.versions, work)
            use(programs, work, api)
            print(
                f"{way}: works on {call(programs / 'python', '-V', cwd=work)}", end="", flush=True
            )
            api.shutdown()


if __name__ == "__main__":
    main()
