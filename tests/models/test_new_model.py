"""The example of docs/architecture.md, with nothing else edited."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]

COMMANDS = """
import sys
import engine.models

engine.models.__path__.insert(0, "engine/models")  # as if its files were among the package's
from auddash import cli

for command in sys.argv[1:]:
    sys.argv = [*command.split(), "--json"]
    try:
        cli.main()
    except SystemExit as stopped:
        assert not stopped.code, command
"""


def test_a_model_is_one_folder_and_one_line(tmp_path):
    text = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")

    def blocks(language):
        return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)

    for code in blocks("python"):
        file = tmp_path / code.split()[1]
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(code, encoding="utf-8")
    (line,), (commands,), path = blocks("text"), blocks("sh"), "engine/models/registry.py"
    registry = (ROOT / path).read_text(encoding="utf-8")
    (tmp_path / path).write_text(registry.replace("MODELS = {", "MODELS = {" + line), "utf-8")

    commands = commands.splitlines()
    unbroken = commands[0].replace("-o run", "-o whole").removesuffix(" --iterations 10")
    done = subprocess.run(
        [sys.executable, "-P", "-c", COMMANDS, *commands, unbroken],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    begun, resumed, nmi, abx, _, whole = map(json.loads, done.stdout.splitlines())
    assert (begun["iterations"], begun["units"], resumed["iterations"]) == (10, 51, 50)
    assert begun["loglik"] < resumed["loglik"] == whole["loglik"]
    assert nmi["nmi"] > 0.3 and abx["across"] < 0.3
    settings = json.loads((tmp_path / "run" / "run.json").read_bytes())["settings"]
    assert settings == {"seed": 0, "units": 50, "draws": 2000}
    (ctm,) = (tmp_path / "units").glob("*.ctm")
    assert len(np.unique(np.loadtxt(ctm, str, usecols=4, encoding="utf-8"))) == nmi["units"]
