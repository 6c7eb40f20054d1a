"""Each study's figures are those that the same runs give one by one, on any corpus."""

import csv
from importlib.util import find_spec
from xml.etree import ElementTree

import pytest

import auddash
from engine.errors import InputError
from engine.features import extra
from engine.studies.components import sizes_for
from tests.studies.made_up import made_up

needs_torch = pytest.mark.skipif(not find_spec("torch"), reason="the neural extra is not installed")


def table(file):
    with file.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def words_in(svg):
    return set(ElementTree.parse(svg).getroot().itertext())


def test_priors_sweep_each_setting_about_one_default_run(toy, tmp_path, iterations):
    result = auddash.study("priors", toy, tmp_path, seeds=2)
    rows = {(row["setting"], row["value"], row["seed"]): row for row in result["rows"]}
    assert (len(rows), result["points"]) == (24, 20)
    assert {rows[name, value, 1]["run"] for name, value in [("alpha", 1), ("nu0", 5)]} == {
        "runs/dpgmm-seed1"
    }
    run, row = auddash.train(toy, nu0=14, seed=1, iterations=iterations), rows["nu0", 14, 1]
    assert (row["across"], row["loglik"]) == (run.abx()["across"], run.trace[-1]["loglik"])
    line = table(tmp_path / "priors-table.csv")[10]
    seeds = sorted(rows["nu0", 14, seed]["within"] for seed in (0, 1))
    assert [float(line[f"within{end}"]) for end in ("_min", "", "_max")] == pytest.approx(
        [seeds[0], sum(seeds) / 2, seeds[1]]
    )
    traces = table(tmp_path / "priors-traces.csv")
    assert len(traces) == sum(row["iterations"] for row in rows.values())
    assert {"Log-likelihood by α", "Unit count by κ₀", "ABX error by ν₀"} < words_in(
        tmp_path / "priors.svg"
    )


def test_components_are_trained_on_the_part_and_scored_on_all(toy, tmp_path, iterations):
    result = auddash.study("components", toy, tmp_path, minutes=0.1)
    assert [row["components"] for row in result["rows"][1:]] == [2, 4, 8, 16, 32]
    run = auddash.load(tmp_path / "runs/gmm-units4-seed0")
    assert run.trace[-1]["frames_in_use"] == 4 * 160
    assert run.abx()["within"] == result["rows"][2]["within"]
    assert any("4 evenly spaced utterances" in note for note in result["notes"])
    assert {"DPGMM", "Fixed GMM", "32"} < words_in(tmp_path / "components.svg")
    assert sizes_for(10**8) == [16, 32, 64, 128, 256, 512, 1024] and sizes_for(0) == [2]


def test_transfer_without_labels_is_direct_use_and_inheriting(toy, tmp_path):
    others = [made_up(tmp_path / name, seed=seed) for seed, name in enumerate("xy", 1)]
    result = auddash.study("transfer", toy, tmp_path / "out", others=others)
    nmi = {(row["source"], row["use"], row["lm"]): row["nmi"] for row in result["rows"]}
    for name, corpora in ("y", others[1]), ("All 2 together", others):
        source = auddash.train(corpora, model="phoneloop")
        assert nmi[name, "direct", "unigram"] == source.apply(toy).nmi()["nmi"]
        assert nmi[name, "prior", "unigram"] == auddash.train(toy, prior_from=source).nmi()["nmi"]
    assert nmi["toy", "own", "bigram"] == auddash.train(toy, model="bigram").nmi()["nmi"]
    lines = table(tmp_path / "out/transfer-unsupervised.csv")
    assert [line["source"] for line in lines] == ["toy (its own)", "x", "y", "All 2 together"]
    assert float(lines[2]["prior_nmi"]) == nmi["y", "prior", "unigram"]
    assert lines[0]["prior_nmi"] == "" and "A bottleneck needs audio" in " ".join(result["notes"])
    with pytest.raises(InputError, match="other sources of another language"):
        auddash.study("transfer", toy, tmp_path / "out", others=others[::-1])


@needs_torch
def test_networks_give_recognisers_fusions_and_a_bottleneck(spoken, tmp_path, iterations):
    ours, *others = spoken
    result = auddash.study("features", ours, tmp_path, others=others)
    rows = {row["feature"]: row for row in result["rows"]}
    assert result["failed"] == 0 and len(rows) == 7
    raw = auddash.open_corpus(ours, speech_detection=False, normalise=False, vtln=False)
    assert rows["Raw MFCC"]["across"] == raw.abx()["across"]
    third = auddash.load(tmp_path / "runs/network-other2-seed0", ours)
    assert rows["Recogniser of third"]["across"] == third.abx()["across"]
    sizes = [row["dimensions"] for row in rows.values()]
    assert sizes[5:] == [sum(sizes[3:5]), sum(sizes[2:5])]
    assert "Recogniser of =theirs$x$" in words_in(tmp_path / "features.svg")

    result = auddash.study("transfer", ours, tmp_path / "t" / "t", others=others[0])
    network = str(tmp_path / "t/t/runs/network-other1-seed0")
    expected = auddash.train(ours, model="phoneloop", bottleneck=network, iterations=iterations)
    lines = table(tmp_path / "t/t/transfer-supervised.csv")
    assert [line["lm"] for line in lines] == ["unigram", "unigram", "bigram"]
    assert float(lines[1]["nmi"]) == expected.nmi()["nmi"]
    assert table(tmp_path / "t/t/transfer.csv")[1]["source"] == "'=theirs$x$"


@needs_torch
def test_ready_made_features_of_two_languages_are_fused(toy, tmp_path, iterations):
    other = made_up(tmp_path / "other", seed=1)
    result = auddash.study("features", toy, tmp_path / "out", others=other)
    frames, _, recogniser, fusion = result["rows"]
    assert fusion["across"] < 0.1 > recogniser["across"] and frames["dimensions"] == 3


def test_without_the_extra_it_says_what_to_install(spoken, tmp_path, monkeypatch):
    monkeypatch.setattr(extra, "find_spec", lambda name: None)
    result = auddash.study("features", spoken[0], tmp_path, others=spoken[1])
    assert result["finished"] == result["points"] == 3
    assert any(".[neural]" in note for note in result["notes"])


def test_a_corpus_is_never_its_own_other_language(toy, demo, tmp_path):
    result = auddash.study("features", "demo", tmp_path / "demo", callback=lambda result: True)
    assert result["points"] == 3 and "own other language" in " ".join(result["notes"])
    other = made_up(tmp_path / "other", seed=1)
    for others, cause in [
        (made_up(tmp_path / "copy"), "holds the speech that is studied"),
        ([other, other], "twice"),
        ("demo", "not like those"),
    ]:
        with pytest.raises(InputError, match=cause):
            auddash.study("transfer", toy, tmp_path / "out", others=others)
    with pytest.raises(InputError, match="uses no other corpus"):
        auddash.study("priors", toy, tmp_path / "out", others=other)
    assert not (tmp_path / "out").exists()


def test_with_no_alignment_the_rest_is_reported(tmp_path, iterations):
    corpus = made_up(tmp_path / "bare", aligned=False, utterances=7)
    for name, figure in ("features", "dimensions"), ("components", "loglik"), ("transfer", "units"):
        result = auddash.study(name, corpus, tmp_path / "out")
        assert all(row[figure] and not row.get("nmi") for row in result["rows"])
        assert any("needs a phone alignment" in note for note in result["notes"])
        assert not any("ABX" in words for words in words_in(tmp_path / f"out/{name}.svg"))


def test_one_speaker_of_two_seconds(tmp_path):
    corpus = made_up(tmp_path / "one", speakers=1, utterances=1, phones=30)
    result = auddash.study("features", corpus, tmp_path / "out")
    assert result["failed"] == 0 and all(row["across"] is None for row in result["rows"])
    assert sum("It needs two speakers" in note for note in result["notes"]) == 1
