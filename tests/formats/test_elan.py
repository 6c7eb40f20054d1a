"""ELAN's dependent tiers, unaligned slots and links."""

import pytest

from engine.corpus.formats.kinds import bare_name, guess_kind
from engine.errors import InputError
from tests.formats.writers import aligned, eaf_document, rows

WORD = f'<TIER TIER_ID="words" PARTICIPANT="Ana">{aligned("w", 0, 1, "abc")}</TIER>'


def reference(id_, parent, label, previous=None):
    after = f'PREVIOUS_ANNOTATION="{previous}"' if previous else ""
    return (
        f'<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="{id_}" ANNOTATION_REF="{parent}" {after}>'
        f"<ANNOTATION_VALUE>{label}</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION>"
    )


@pytest.mark.parametrize(
    "body",
    [
        reference("b", "w", "b", "a") + reference("a", "w", "a") + reference("c", "w", "c", "b"),
        aligned("a", 0, 2, "a") + aligned("b", 2, 3, "b") + aligned("c", 3, 1, "c"),
    ],
    ids=["symbolic", "unaligned"],
)
def test_phones_without_times_are_spaced_evenly_and_never_scored(read, body):
    tiers = f'<TIER TIER_ID="phones@Ben" PARENT_REF="words">{body}</TIER>{WORD}'
    [annotation] = read("a.eaf", eaf_document("", [0, 300, None, None], tiers))
    phones, words = annotation.tiers
    assert rows(phones.tier) == [(0, 0.1, "a"), (0.1, 0.2, "b"), (0.2, 0.3, "c")]
    assert (bare_name(phones.name), phones.speaker, words.speaker) == (
        "untimed phones",
        "Ben",
        "Ana",
    )
    assert guess_kind(phones.name, [phones.tier]) == "other"
    assert "spaced evenly" in annotation.notes[0]


@pytest.mark.parametrize(
    ("url", "path"),
    [
        ("file:///C:/My%20work/%C5%8B.wav", "C:/My work/ŋ.wav"),
        ("file:/home/a+b.wav", "/home/a+b.wav"),
        ("file://server/share/a.wav", "//server/share/a.wav"),
        ("D:\\field\\a.wav", "D:/field/a.wav"),
    ],
)
def test_links_and_origin_are_the_audios(read, url, path):
    header = (
        '<MEDIA_DESCRIPTOR MEDIA_URL="a.mp4" MIME_TYPE="video/mp4" TIME_ORIGIN="9000"/>'
        f'<MEDIA_DESCRIPTOR MEDIA_URL="{url}" '
        'RELATIVE_MEDIA_URL="file:/../a.wav" TIME_ORIGIN="500"/>'
    )
    [annotation] = read("a.eaf", eaf_document(header, [0, 300], WORD))
    assert annotation.links[0].paths == ("../a.wav", path)
    assert rows(annotation.tiers[0].tier) == [(0.5, 0.8, "abc")]


def test_an_annotation_with_no_anchor_is_left_out_with_a_note(read):
    [annotation] = read("a.eaf", eaf_document("", [0, None], WORD))
    assert not annotation.tiers[0].tier.labels
    assert "no times: 1" in annotation.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (eaf_document("", [0, 1], WORD)[:-9], r"line \d+: broken XML"),
        (eaf_document("", [0], WORD), "time slot that is missing"),
        (eaf_document("", [5, 1], WORD), "'w' ends at 1"),
        (eaf_document("", [], f"<TIER>{reference('a', 'a', 'a')}</TIER>"), "in a circle"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "never expanded"),
        ("<html/>", "not an ELAN file"),
    ],
)
def test_refuses(read, text, message):
    with pytest.raises(InputError, match=message):
        read("a.eaf", text)
