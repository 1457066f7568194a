"""A task with its data: everything that must be equal for two results to share a table."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ppbench.cards.attacker import AttackerCard
from ppbench.cards.base import Card
from ppbench.cards.task import ProfileCard, TaskCard
from ppbench.engine.values import digest_of
from ppbench.protocol import splits
from ppbench.protocol.cohort import Cohort
from ppbench.protocol.selection import frozen_list

EVALUATORS_VERSION = 2
"""Raised by any change to what an evaluator computes; `test_reference_numbers.py` tells."""


def protocol_digest(task: TaskCard, profile: ProfileCard, attackers: list[AttackerCard]) -> str:
    """Needs no data, so CI can check it. Descriptions are left out, and may be reworded."""
    cards: list[Card] = [task, profile, *sorted(attackers, key=lambda card: card.name)]
    unsaid = {"description", "attackers", "embedding_attackers"}  # The attackers' cards are here.
    described = [
        _with_lists(card.model_dump(exclude=unsaid, exclude_defaults=True), card.home)
        for card in cards
    ]
    return digest_of(EVALUATORS_VERSION, described)


def _with_lists(value: Any, home: Path) -> Any:
    if isinstance(value, list):
        return [_with_lists(item, home) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: frozen_list(item, home)
        if "corpus" in value and key in ("names", "cuts")
        else _with_lists(item, home)
        for key, item in sorted(value.items())
    }


def people_of(cohort: Cohort, groups: list[str]) -> dict[str, Any]:
    """What scoring needs to know of the speakers, without their names."""
    return {
        "speaker_of": cohort.speaker_of,
        "strata": cohort.strata,
        "folds": splits.folds(cohort),
        "sexes": [speaker.sex for speaker in cohort.speakers],
        "groups": {name: [s.group == name for s in cohort.speakers] for name in groups},
    }


@dataclass(frozen=True)
class Task:
    card: TaskCard
    profile: ProfileCard
    cohort: Cohort

    @cached_property
    def groups(self) -> list[str]:
        """The control group, then the patients; or none."""
        return [self.card.groups.control, self.card.groups.patient] if self.card.groups else []

    @cached_property
    def labels(self) -> list[int]:
        """For each speaker: 1 if a patient, else 0."""
        return [int(speaker.group in self.groups[1:]) for speaker in self.cohort.speakers]

    @cached_property
    def folds(self) -> list[int]:
        return splits.folds(self.cohort)

    @cached_property
    def people(self) -> dict[str, Any]:
        return people_of(self.cohort, self.groups) | {"labels": self.labels}

    @cached_property
    def passages(self) -> list[splits.Passage]:
        return splits.passages(self.cohort, self.profile.pack_windows)

    @cached_property
    def trials(self) -> dict[str, splits.Trials]:
        return self.trials_of_draw(0)

    def trials_of_draw(self, draw: int) -> dict[str, splits.Trials]:
        """Draw 0 is the task's frozen split. Kinds of trial that it cannot offer are left out."""
        split = splits.by_prompt if self.card.enrolment == "prompts" else splits.by_recording
        single = split(self.cohort, draw)
        kinds = {
            "single": single,
            "pooled": splits.pooled(single),
            "cross_session": splits.by_session(self.cohort, draw),
        }
        if self.groups:
            kinds["paper"] = splits.as_in_the_paper(self.cohort)
        return {kind: trials for kind, trials in kinds.items() if trials["trials"]}

    def fingerprint(self, protocol: str) -> str:
        ages = [speaker.age and round(speaker.age * 100) for speaker in self.cohort.speakers]
        data = [self.cohort.digest, self.labels, ages, self.folds, self.trials, self.passages]
        return digest_of(protocol, data)
