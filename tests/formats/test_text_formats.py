"""TextGrids, label files and tables: what is read, passed over and refused."""

import pytest

from engine.corpus import limits
from engine.errors import InputError
from tests.formats.writers import rows

HEAD = 'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n9\n<exists>\n'
AB = [(0, 0.1, "a"), (0.1, 0.25, "b")]


def grid(count, body):
    return f'{HEAD}1\n"IntervalTier" "phones" 0 9 {count}\n{body}'


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.TextGrid", grid(2, '-0 1e-01 "a" ! 1 "comment"\n0.1 .25 " b "')),
        ("a.txt", grid(2, '0 0.1 "a" 0.1 0.25 "b"')),
        ("a.lab", "0 500000 s2 -1.5 a -9 WORD\n500000 1000000 s3 -2\n1000000 2500000 s2 -1 b\n"),
        ("a.lab", "0 1000000 a+b\n1000000 2500000 a-b+c\n///\n0 2500000 c\n"),
        ("a.lab", "signal a\n#\n0.1 121 a ; *\n0.25 122 b\n"),
        ("a.PHN", "0 1600 a\r1600 4000 b\r"),
        ("a.txt", "0.1\t0.25\tb\n0\t0.1\ta\n0.25\t0.3\t\n"),
        ("a.csv", 'sep=,\nStart, End, Label\n"0,0","0,1",a\n,,\n"0,1","0,25",b\n'),
        ("a.csv", ",begin,dur,phone,next_phone,segment\n0,0,0.1,a,b,1\n1,0.1,0.15,b,c,2\n"),
        ("a.csv", "id,startTime,endTime,type,label\n1,0,0.1,vowel,a\n2,0.1,0.25,stop,b\n"),
        ("a.tsv", "start_sample\tend_sample\tunit\n0\t1600\ta\n1600\t4000\tb\n"),
        (
            "a.csv",
            "Begin Time - msec,End Time - msec,Duration - msec,x\n0,100,100,a\n100,250,150,b",
        ),
    ],
)
def test_reads(read, name, text):
    [annotation] = read(name, text)
    assert [rows(own.tier) for own in annotation.tiers] == [AB]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.lab", "the cat sat"),
        ("a.lab", "1 2 3"),
        ("a.lab", "1984 was 2 years ago"),
        ("a.lab", ""),
        ("README.txt", "Café\nThe columns are:\nstart, end, label\nEnjoy.\n".encode("latin-1")),
        ("a.txt", "0.1 0.2 0.3 0.4 0.5\n0.1 0.2 0.3 0.4 0.5\n"),
        ("a.ctm.txt", "a 1 0.0 0.1 b\n"),
        ("a.csv", "file,speaker,age,duration\na.wav,Ana,31,2.5\nb.wav,Ben,40,3.5\n"),
        ("a.csv", "file,start,end,speaker\na.wav,0,2.5,Ana\n"),
    ],
)
def test_passes_over_what_is_no_alignment(read, name, text):
    assert read(name, text) == []


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.TextGrid", "", "line 1: the file is empty"),
        ("a.TextGrid", grid(2, '0 1 "a"'), "line 9: the file is cut short"),
        ("a.TextGrid", grid(1, '0 1 "a"\n1 2 "b"'), "line 10: more follows"),
        ("a.TextGrid", grid(1, '2 1 "a"'), "line 9: ends at 1, before"),
        ("a.TextGrid", grid(1, '0 1 "é"').encode("latin-1"), "line 9: not UTF-8"),
        ("a.lab", "0 1000000 a\n1000000 b\n2000000 3000000 c", "line 2: expected 'start end"),
        ("a.lab", "0 80 a\n80 200 b\n", "line 1: .* no clear unit"),
        ("a.txt", "0\t80\ta\n80\t200\tb\n", "line 1: .* no clear unit"),
        ("a.txt", "0\t0.2\ta\n0.2\t0.1\tb\n", "line 2: ends at 0.1"),
        ("a.csv", "start,end,label\n0,80,a\n80,200,b", "line 1: .*too long for seconds"),
        ("a.csv", "start,dur_ms,label\n0,80,a", "line 1: the units"),
        ("a.csv", "start_frame,end_frame,label\n0,8,a", "line 1: the units"),
        ("a.csv", "start_ms;end_ms;label\n900;1.050;a", "line 2: '1.050' may hold"),
        ("a.csv", "start,end,label\n0,0,0,1,a", "line 2: has 5 cells"),
        ("a.csv", "start,end,label\n0,,a", "line 2: expected a time"),
        ("a.csv", 'start,end,label\n0,1,"a\n1,2,b', "line 2: .*quote"),
        ("a.csv", "start,end,x,y\n0,1,a,b", "line 1: which of 'x', 'y'"),
        ("a.csv", "start,onset,end,label\n0,0,1,a", "line 1: both"),
        ("a.csv", "0,0.1,a\n0.1,0.2,b", "line 1: needs a header"),
        ("a.txt", "0;0,1;a\n0,1;0,2;b", "line 1: needs a header"),
        ("a.csv", "start,label\n0,a\n0.1,b", "line 1: needs a header"),
        ("a.csv", "file,start,end,label\na,0,1,a\n,1,2,b", "line 3: 'file' is empty"),
    ],
)
def test_refuses_with_file_line_and_cause(read, name, text, message):
    with pytest.raises(InputError, match=f"{name}, {message}"):
        read(name, text)


def test_refuses_a_file_over_the_limit(read, monkeypatch):
    monkeypatch.setattr(limits, "MOST_TEXT_BYTES", 3)
    with pytest.raises(InputError, match="larger than the limit"):
        read("a.eaf", "four")


@pytest.mark.parametrize(
    ("first", "labels"), [("b", ("b", "", "a")), ("sil", ("sil", "a"))], ids=["blank", "spelt"]
)
def test_blanks_are_pauses_unless_long_or_silence_is_spelt(read, first, labels):
    [tier] = read("a.TextGrid", grid(4, f'0 1 "{first}" 1 2 "" 2 3 "a" 3 9 ""'))[0].tiers
    assert tier.tier.labels == labels


def test_timit_counts_the_recordings_samples(read):
    for name in ("a.WRD", "a.TXT"):
        [tier] = read(name, "0 8000 she had", sample_rate=8000)[0].tiers
        assert rows(tier.tier) == [(0, 1, "she had")]


def test_a_table_is_parted_by_recording_tier_and_speaker(read):
    text = "file,tier,speaker,start,end,text\nx,ph,Ana,0,1,a\ny,ph,Ana,0,1,b\nx,ph,Ben,1,2,c"
    assert [
        (own.recording, [(tier.name, tier.speaker, *tier.tier.labels) for tier in own.tiers])
        for own in read("a.csv", text)
    ] == [("x", [("ph@Ana", "Ana", "a"), ("ph@Ben", "Ben", "c")]), ("y", [("ph", "Ana", "b")])]


def test_a_word_repeated_beside_its_phones_is_one_interval(read):
    phones, words = read("a.csv", "start,end,phone,word\n0,0.1,a,ab\n0.1,0.25,b,ab")[0].tiers
    assert (rows(phones.tier), rows(words.tier)) == (AB, [(0, 0.25, "ab")])


def test_a_blank_in_which_another_speaks_is_no_pause(read):
    ana = '"IntervalTier" "Ana - phones" 0 9 3 0 1 "" 1 2 "a" 2 3 ""'
    ben = '"IntervalTier" "Ben - phones" 0 9 1 2 2.5 "b"'
    assert read("a.TextGrid", f"{HEAD}2 {ana} {ben}")[0].tiers[0].tier.labels == ("", "a")


def test_blank_rows_are_noted_and_a_total_is_passed_over(read):
    [annotation] = read("a.csv", "start,end,label\n0,0.1,a\n0.1,0.25,b\n0.25,1,\nTotal,1,")
    assert rows(annotation.tiers[0].tier) == AB
    assert "line 4: has no label" in annotation.notes[0]


def test_praats_mark_of_a_blank_is_not_a_glottal_stop(read):
    table = "tmin\ttier\ttext\ttmax\n0\tphones\t?\t0.8\n0.8\tphones\t?\t0.85\n"
    assert read("a.tsv", table)[0].tiers[0].tier.starts.tolist() == [0.8]


def test_a_time_that_is_no_number_is_refused(read):
    with pytest.raises(InputError, match="expected a time in seconds"):
        read("a.TextGrid", grid(1, '0 -nan "a"'))
