"""The card of an anonymizer."""

from typing import Annotated, Literal, Self

import pydantic

from ppbench.cards.base import Card, Name, Options, Part, Strict, Text


class Needs(Strict):
    """What the system is handed besides audio. It gets nothing that it does not ask for."""

    sex: bool = False
    targets: bool = False
    """The task's target voices."""
    training: list[Literal["outside", "targets", "folds"]] = []
    """Speech to fit on: from outside the task, the target voices, the task's training folds."""
    labels: bool = False
    """The diagnoses in the training folds."""
    models: dict[str, str] = {}
    """Constructor arguments, each naming a pretrained model."""

    @pydantic.model_validator(mode="after")
    def _are_consistent(self) -> Self:
        if "targets" in self.training and not self.targets:
            raise ValueError('training on "targets" takes targets = true')
        if self.labels and "folds" not in self.training:
            raise ValueError('labels are given only with training on "folds"')
        return self


class Analysis(Part):
    """A function of one clip, cached on its own, so that systems and settings share it."""

    of_source: Literal["cached", "uncached", "no"] = "cached"
    """Is it made of the speech to be anonymized too, or only of targets and training speech?"""


class Declared(Strict):
    """What a system's authors say of it. It goes into results and onto the leaderboard."""

    name: Name
    description: Text = ""
    authors: Annotated[list[Text], pydantic.Field(max_length=100)] = []
    licence: Text = ""
    code: Text = ""
    training_data: Text = ""
    target_policy: Text = ""
    output: Literal["audio", "embedding"] = "audio"
    needs: Needs = Needs()
    options: Options = {}


class AnonymizerCard(Card, Declared):
    KIND = "anonymizer"
    FOLDER = "anonymizers"

    entry: str | None = None
    """`file.py:name` beside the card, or `package.module:name`."""
    command: Annotated[list[str], pydantic.Field(min_length=1)] | None = None
    folder: str | None = None
    analyses: dict[str, Analysis] = {}
    choices: dict[str, list[pydantic.JsonValue]] = {}
    files: list[str] = []
    """Patterns of further files that decide the output, such as weights."""
    original: str | None = None
    """For an embedding system: the system whose embeddings make the original row."""
    keeps_time: bool = True
    """Each sound stays where it was, so that the output can be compared sample by sample."""
    batch_size: Annotated[int, pydantic.Field(ge=0)] = 0
    memory_gb: Annotated[float, pydantic.Field(gt=0)] = 1.0
    time_limit: Annotated[float, pydantic.Field(gt=0)] | None = None
    """Seconds for one call."""

    @property
    def model_names(self) -> list[str]:
        parts = [self.needs.models, *(analysis.models for analysis in self.analyses.values())]
        return [name for part in parts for name in part.values()]

    @pydantic.model_validator(mode="after")
    def _one_way_to_run(self) -> Self:
        if [self.entry, self.command, self.folder].count(None) != 2:
            raise ValueError("give exactly one of entry, command and folder")
        if self.entry is None and (
            self.output != "audio" or self.analyses or self.needs != Needs(sex=self.needs.sex)
        ):
            raise ValueError("a command or folder gives audio, and can be handed only the sex")
        if self.output == "audio" and "folds" in self.needs.training:
            raise ValueError('only an embedding system can train on "folds"')
        return self
