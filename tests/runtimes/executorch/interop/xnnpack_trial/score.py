"""Holds dhmap's rows for a capture against its right answers."""

import json
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass
class Score:
    events: int = 0
    time: dict[str, int] = field(default_factory=dict)  # of XNNPACK's operators, by match
    inferable_time: int = 0
    missed_time: int = 0
    folded: int = 0
    folded_found: int = 0
    faults: list[str] = field(default_factory=list)

    def share(self, match: str) -> float:
        return self.time.get(match, 0) / max(1, sum(self.time.values()))


def output_of(dhmap: str, *arguments: str | Path) -> str:
    return subprocess.run([dhmap, *arguments], check=True, capture_output=True, text=True).stdout


def operator_rows(dhmap: str, folder: Path, *inputs: str | Path) -> dict[int, list[Json]]:
    """Each partition's rows, in the order of their events."""
    trace = folder / "run.etdump"
    report = json.loads(output_of(dhmap, "report", trace, *inputs, "--by=event", "--format=json"))
    unplaced = {(row["instruction"], row["name"]): row for row in report["rows"]}
    partitions: dict[int, list[Json]] = {}
    for line in output_of(dhmap, "events", trace, "--format=jsonl").splitlines():
        event = json.loads(line)
        row = unplaced.pop((event["instruction"], event["name"]), None)
        if row and " #" in row["name"]:
            partitions.setdefault(row["instruction"], []).append(row)
    return partitions


def is_wrong(row: Json, answer: Json) -> bool:
    handles = set(row["handles"])
    if row["match"] == "overhead":
        is_added_at_load = row["name"].startswith("Convert") and answer["nodes"][0] != "XNNConvert"
        return bool(answer["own"]) and not is_added_at_load
    if row["match"] == "inferred":
        is_its_work = handles & {*answer["own"], *answer["folded"]}
        return not is_its_work or not handles <= set(answer["within"])
    return bool(row["match"] != "partition")


def score_partition(rows: list[Json], answers: list[Json], score: Score) -> None:
    folded, claimed = set(), set()
    if len(rows) != len(answers):
        score.faults.append(f"{len(rows)} rows for {len(answers)} operators")
    for row, answer in zip(rows, answers):
        score.events += 1
        score.time[row["match"]] = score.time.get(row["match"], 0) + row["total"]
        if is_wrong(row, answer):
            score.faults.append(f"{row['name']} is {row['match']} {row['handles']}, not {answer}")
        if answer["own"]:
            score.inferable_time += row["total"]
            score.missed_time += row["total"] if row["match"] == "partition" else 0
        folded |= set(answer["folded"])
        claimed |= set(row["handles"]) if row["match"] == "inferred" else set()
    score.folded += len(folded)
    score.folded_found += len(folded & claimed)


def score_capture(dhmap: str, folder: Path, sidecar: Path) -> Score:
    """`sidecar` is a path that may be written to."""
    program, record = folder / "model.pte", folder / "model.etrecord"
    partitions = operator_rows(dhmap, folder, "--map", record, "--program", program)
    score = Score()
    for instruction, answers in json.loads((folder / "truth.json").read_text()).items():
        score_partition(partitions.get(int(instruction), []), answers, score)
    if score.missed_time > 0.02 * score.inferable_time:
        score.faults.append(f"{score.missed_time / score.inferable_time:.1%} of the time is missed")
    if score.folded_found < 0.9 * score.folded:
        score.faults.append(f"{score.folded_found} of {score.folded} folded ops were found")
    output_of(dhmap, "pack", program, "--from", record, "-o", sidecar)
    if operator_rows(dhmap, folder, "--map", sidecar) != partitions:
        score.faults.append("the sidecar gives other rows than the record and the program")
    return score
