"""The commands and Python functions for recognisers and fusions."""

import json

import numpy as np
import pytest
import typer

import auddash
import auddash as api
from auddash.commands.fusion import fuse
from auddash.commands.network import network as network_command
from engine.errors import InputError
from engine.export.writing import export
from engine.runs.store import StoredRun

app = typer.Typer()
app.command("network")(network_command)
app.command()(fuse)


def test_the_commands_save_runs_that_export(extra, corpora, network, tmp_path, capsys):
    def run(*arguments):
        app([*map(str, arguments), "--json"], standalone_mode=False)
        return json.loads(capsys.readouterr().out)

    few, net, fused = corpora["few"], tmp_path / "net", tmp_path / "fused"
    made = run("network", few.path, "-o", net, "--width", 16, "--epochs", 1, "--no-vtln")
    assert not StoredRun.open(net).front_end.settings.vtln
    result = run("fuse", network, net, "-o", fused, "--weights", "3,1", "--corpus", few.path)
    assert result["corpus"] == "few"
    export(StoredRun.open(fused).outcome(few), "npy", tmp_path / "npy")
    posteriors = np.load(tmp_path / "npy" / "cori_01.npy")
    assert posteriors.shape[1] == result["units"]
    np.testing.assert_allclose(posteriors[:, -made["units"] :].sum(axis=1), 0.25, atol=1e-5)
    assert "net-1:plain:" in (tmp_path / "npy" / "units.csv").read_text(encoding="utf-8")
    with pytest.raises(InputError, match="--weights takes numbers"):
        run("fuse", network, net, "-o", tmp_path / "bad", "--weights", "half")


def test_python_fuses_runs_that_are_only_in_memory(extra, corpora):
    few = corpora["few"].path
    recogniser = api.train_network(corpora["plain"].path, width=32, epochs=3)
    units = auddash.train(few, model="kmeans", units=8, iterations=1)
    fused = api.fuse([recogniser, units], weights=[0.9, 0.1])
    assert len(fused.units) == len(recogniser.units) + len(units.units)
    assert fused.nmi()["nmi"] == pytest.approx(recogniser.apply(few).nmi()["nmi"], abs=0.05)
