"""A corpus in figures."""

from collections import Counter
from dataclasses import asdict
from typing import Any

from engine.corpus.corpus import SILENCE, SPEAKER_ORIGINS, Corpus
from engine.corpus.packed import packed
from engine.evaluation.wording import counted


def summarise(corpus: Corpus) -> dict[str, Any]:
    """Return what `auddash info` reports, ready for JSON."""
    phones = packed(corpus.phones, corpus.phones)
    labels, aligned = set(phones.labels), float((phones.ends - phones.starts).sum())
    uses = Counter(name for tiers in corpus.tiers.values() for name in tiers)
    return {
        "utterances": len(corpus.utterances),
        "recordings": len({each.recording or each.id for each in corpus.utterances}),
        "speakers": len(corpus.speakers),
        "speaker_rule": corpus.speaker_rule,
        "seconds": corpus.seconds,
        "aligned_utterances": len(corpus.phones),
        "aligned_share": min(aligned / corpus.seconds, 1.0),
        "phones": len(labels - {SILENCE}),
        "tiers": [
            {"name": name, "kind": kind, "utterances": uses[name]}
            for name, kind in corpus.tier_kinds.items()
        ],
        "left_out": list(corpus.left_out),
        "skipped": [asdict(skipped) for skipped in corpus.skipped],
        "notes": list(corpus.notes),
    }


def summary_rows(summary: dict[str, Any]) -> list[tuple[str, str]]:
    """Return a summary's figures in words, each after its label."""
    utterances, rule = f"{summary['utterances']:,}", summary["speaker_rule"]
    if summary["recordings"] != summary["utterances"]:
        utterances += f", from {counted(summary['recordings'], 'recording')}"
    speakers = f"{summary['speakers']:,}, {SPEAKER_ORIGINS[rule]}"
    if rule == "recording":
        speakers = f"unknown, so grouped as {counted(summary['speakers'], 'recording')}"
    aligned = (
        f"{counted(summary['aligned_utterances'], 'utterance')}, "
        f"{counted(summary['phones'], 'phone')}, {summary['aligned_share']:.0%} of the time"
    )
    rows = [
        ("Utterances", utterances),
        ("Speakers", speakers),
        ("Duration", f"{summary['seconds'] / 60:,.1f} minutes"),
        ("Alignment", aligned if summary["aligned_utterances"] else "none"),
        ("Tiers", ", ".join(f"{tier['name']} ({tier['kind']})" for tier in summary["tiers"])),
        ("Left out", ", ".join(summary["left_out"])),
    ]
    return [(label, words) for label, words in rows if words]
