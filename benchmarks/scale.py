"""Do time and memory grow no faster than the number of utterances?"""

import os
import tempfile
from pathlib import Path

import click
import numpy as np
from measuring import measured
from runs import started
from tabulate import tabulate

from ppbench import audio
from ppbench.engine.core import Engine
from ppbench.engine.step import Job, Step

CLIPS_A_SPEAKER = 100
NOTHING = Step("Doing nothing", "ppbench.engine.values:content_digest")


@click.command()
@click.argument("counts", nargs=-1, type=int)
def main(counts: tuple[int, ...]) -> None:
    rows = []
    for count in counts or (10_000, 100_000):
        with tempfile.TemporaryDirectory() as folder:
            os.environ["PPBENCH_CACHE"] = str(Path(folder, "cache"))
            table = write_corpus(Path(folder), count)
            with measured() as engine_alone, Engine(1) as engine:
                engine.map(NOTHING, [Job({"value": number}) for number in range(count)])
            with measured() as cost, started("none", str(table), {}, "quality"):
                pass
        rows.append([count, cost.seconds, cost.peak_gb, 1000 * engine_alone.seconds / count])
    columns = ["Utterances", "Read and anonymize, s", "GB", "The engine alone, ms each"]
    print(tabulate(rows, columns, "github", floatfmt=".2f"))


def write_corpus(folder: Path, count: int) -> Path:
    """Half a second of noise each."""
    rng, rows = np.random.default_rng(0), ["path,speaker,language"]
    for number in range(count):
        audio.write(folder / f"{number}.wav", rng.normal(0, 0.1, audio.RATE // 2).astype("f4"))
        rows.append(f"{number}.wav,{number // CLIPS_A_SPEAKER},en")
    (folder / "table.csv").write_text("\n".join(rows))
    return folder / "table.csv"


if __name__ == "__main__":
    main()
