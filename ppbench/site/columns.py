"""The metrics that a task's table shows, on the page and in its downloads."""

from typing import NamedTuple

from ppbench.site.views import Board


class Column(NamedTuple):
    metric: str
    label: str
    section: str

    @property
    def best_is_lowest(self) -> bool:
        return self.metric.startswith(("wer", "linkage"))


def columns_of(board: Board) -> list[Column]:
    """Privacy, then the section that ranks. Pooled EER and chance show even when missing."""
    groups = board.rows[0].result.task.groups
    privacy = {"eer": "EER", "eer.pooled": "Pooled EER", "eer.chance": "Chance EER"}
    by_group = {f"eer.{group}": f"EER {group.upper()}" for group in groups}
    detection = {"f1.pdd_a": "PDD-A", "f1.pdd_o": "PDD-O", "f1.ad": "Classifier F1"}
    words = {"wer": "WER", **{f"wer.{group}": f"WER {group.upper()}" for group in groups}}
    words |= {} if "wer" in board.original else {"wer.drift": "WER drift"}
    utility = [
        ("Detection F1" + ", confounded" * board.confounded, detection),
        ("Intelligibility", words),
    ]
    controls = {
        "control.nonspeech": "F1 from room",
        "control.demographics": "F1 from age, sex",
        "control.duration": "F1 from length",
        "control.nonspeech_eer": "EER from room",
        "control.text_eer": "EER from words",
    }
    if board.table and not board.table.higher_is_better:
        utility.reverse()
    present = set(privacy).union(board.original, *(row.result.metrics for row in board.rows))
    utility.append(("Clinical signs", {"signs": "Rank correlation"}))
    sections = [("Privacy", privacy), *utility, ("Within groups", by_group), ("Controls", controls)]
    return [
        Column(metric, label, section)
        for section, labels in sections
        for metric, label in labels.items()
        if metric in present
    ]
