"""Several corpora as one. What each calls `x` becomes `NAME/x`, so that nothing is confused."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from engine.corpus.corpus import FRAME_RATE, Corpus, Skipped, Source, Tier
from engine.corpus.probe import probe_features
from engine.errors import InputError
from engine.evaluation.labels import NOT_SPEECH


def open_joined(source: Source, open_one: Callable[[Source], Corpus]) -> Corpus:
    """Open each part of a source, and join them."""
    names, opened = tuple(f"{name}/" for name, _ in source.parts), []
    for_any = {tier: kind for tier, kind in source.tiers if not tier.startswith(names)}
    unused = set(for_any)
    for part in _parts(source):
        corpus = open_one(part)
        if held := {tier: kind for tier, kind in for_any.items() if tier in corpus.tier_kinds}:
            corpus = open_one(replace(part, tiers=tuple((dict(part.tiers) | held).items())))
            unused -= held.keys()
        opened.append(corpus)
    if unused:
        raise InputError(f"{source.path}: no usable tier is named {min(unused)!r}")
    return _join(source, opened)


def _parts(source: Source) -> Iterator[Source]:
    """Yield each part of a source, with the options that were given for it or for all."""
    for option in ("alignment", "features"):
        if getattr(source, option):
            raise InputError(
                f"{source.path}: --{option} is for one corpus; in Python, each can have its own"
            )
    left_out: dict[str, list[str]] = {name: [] for name, _ in source.parts}
    for entry in source.leave_out:
        kind, _, value = entry.partition(":")
        name, _, rest = value.replace("\\", "/", 1).partition("/")
        if name not in left_out or not rest:
            raise InputError(
                f"cannot leave out {entry}: say of which corpus, "
                f"as in {kind}:{source.parts[0][0]}/{value}"
            )
        left_out[name].append(f"{kind}:{rest}")
    for name, part in source.parts:
        start = f"{name}/"
        tiers = {tier[len(start) :]: kind for tier, kind in source.tiers if tier.startswith(start)}
        yield replace(
            part,
            frame_rate=source.frame_rate or part.frame_rate,
            speakers=part.speakers if source.speakers == "auto" else source.speakers,
            leave_out=(*part.leave_out, *left_out[name]),
            tiers=tuple((dict(part.tiers) | tiers).items()),
        )


def _join(source: Source, opened: Sequence[Corpus]) -> Corpus:
    _check_alike(opened)
    kinds = [set(corpus.tier_kinds.items()) for corpus in opened]
    every = [name for name, _ in set().union(*kinds)]
    disputed = {name for name in every if every.count(name) > 1}
    parts = [
        _renamed(corpus, name, disputed)
        for (name, _), corpus in zip(source.parts, opened, strict=True)
    ]
    located = tuple(
        (name, replace(part, path=at.path, alignment=at.alignment, features=at.features))
        for (name, part), at in zip(source.parts, (each.source for each in opened), strict=True)
    )
    rules = {part.speaker_rule for part in parts}
    return Corpus(
        name=source.path,
        source=replace(source, parts=located, frame_rate=opened[0].source.frame_rate),
        utterances=tuple(each for part in parts for each in part.utterances),
        phones={id_: tier for part in parts for id_, tier in part.phones.items()},
        skipped=tuple(each for part in parts for each in part.skipped),
        notes=tuple(note for part in parts for note in part.notes),
        topics={id_: topic for part in parts for id_, topic in part.topics.items()},
        tiers={id_: tiers for part in parts for id_, tiers in part.tiers.items()},
        tier_kinds={name: kind for part in parts for name, kind in part.tier_kinds.items()},
        annotation_files={id_: f for part in parts for id_, f in part.annotation_files.items()},
        speaker_rule=rules.pop() if len(rules) == 1 else "corpora",
        speaker_rules=tuple(
            rule for rule in parts[0].speaker_rules if all(rule in p.speaker_rules for p in parts)
        ),
        left_out=tuple(entry for part in parts for entry in part.left_out),
    )


def _check_alike(corpora: Sequence[Corpus]) -> None:
    """Refuse corpora whose frames would not compare, or that hold the same speech."""
    first = corpora[0]
    heard: set[tuple[object, ...]] = set()
    for corpus in corpora:
        if (frames := _frames(corpus)) != _frames(first):
            raise InputError(
                f"{corpus.source.path}: has {frames}, but {first.source.path} has {_frames(first)}"
            )
        own = {(each.audio or each.features, each.start, each.mix) for each in corpus.utterances}
        if twice := own & heard:
            raise InputError(f"{min(str(file) for file, *_ in twice)}: is in two of the corpora")
        heard |= own


def _frames(corpus: Corpus) -> str:
    if (file := corpus.utterances[0].features) is None:
        return "audio alone"
    rate = corpus.source.frame_rate or FRAME_RATE
    return f"features of {probe_features(file).width} dimensions at {rate:g} Hz"


def _renamed(corpus: Corpus, name: str, disputed: set[str]) -> Corpus:
    """Tiers keep their names, unless another corpus has one of that name and of another kind."""

    def own(text: str) -> str:
        return f"{name}/{text}"

    def tier_name(tier: str) -> str:
        return own(tier) if tier in disputed else tier

    def phones(tier: Tier) -> Tier:
        return replace(tier, labels=tuple(p if p in NOT_SPEECH else own(p) for p in tier.labels))

    return replace(
        corpus,
        utterances=tuple(
            replace(u, id=own(u.id), speaker=own(u.speaker), recording=own(u.recording or u.id))
            for u in corpus.utterances
        ),
        phones={own(id_): phones(tier) for id_, tier in corpus.phones.items()},
        skipped=tuple(Skipped(own(each.file), each.cause) for each in corpus.skipped),
        notes=tuple(f"{name}: {note}" for note in corpus.notes),
        topics={own(id_): own(topic) for id_, topic in corpus.topics.items()},
        tiers={
            own(id_): {tier_name(each): tier for each, tier in tiers.items()}
            for id_, tiers in corpus.tiers.items()
        },
        tier_kinds={tier_name(each): kind for each, kind in corpus.tier_kinds.items()},
        annotation_files={own(id_): files for id_, files in corpus.annotation_files.items()},
        left_out=tuple(entry.replace(":", f":{name}/", 1) for entry in corpus.left_out),
    )
