"""Runs models on LiteRT, and holds each claim against the tensor that its event wrote."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
HEADING = """\
| Model | XNNPACK events | Inferred | Confirmed | Summary rows | Inferred | Confirmed |
| --- | ---: | ---: | ---: | ---: | ---: | ---: |"""


def convert_all(folder):
    import models

    for make in models.MODELS:
        model = models.build(make)
        # The converter cannot calibrate a loop.
        for precision in models.PRECISIONS[: 3 if make is models.recurrent else None]:
            path = folder / f"{make.__name__}_{precision}.tflite"
            path.write_bytes(models.convert(model, precision))
            yield path


def score(dhmap, trace, model, truth, faults):
    """Counts XNNPACK's rows, those with a source, and those whose source the truth confirms."""
    command = [dhmap, "report", trace, "--map", model, "--by", "event", "--format", "json"]
    report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    faults += report["warnings"]
    rows = [row for row in report["rows"] if row["match"] in ("inferred", "partition")]
    inferred = [row for row in rows if row["match"] == "inferred"]
    confirmed = 0
    for row in inferred:
        written = truth.get(str(round(row["total"] / 1000))) if row["count"] == 1 else None
        claimed = {name.partition(" #")[0] for name in row["nodes"]}
        if written and claimed & set(written):
            confirmed += 1
        elif written:
            faults.append(f"{trace.name}: {row['name']} wrote {written}, not {row['nodes']}")
    return len(rows), len(inferred), confirmed


def check(dhmap, probe, model, folder):
    capture = [sys.executable, HERE / "capture.py", probe, model, folder]
    environment = {**os.environ, "LD_PRELOAD": str(probe), "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(capture, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        return [f"the capture failed:\n{done.stderr}"]
    truth = json.loads((folder / "truth.json").read_text())
    faults = []
    events = score(dhmap, folder / "events.csv", model, truth, faults)
    summary = score(dhmap, folder / "summary.txt", model, truth, faults)
    print("|", " | ".join(map(str, (model.stem, *events, *summary))), "|", flush=True)
    if events[1] < 0.9 * events[0] or not events[2]:
        faults.append("too few events are inferred or confirmed")
    return faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dhmap")
    parser.add_argument("models", nargs="*", type=Path, help="try these .tflite files instead")
    arguments = parser.parse_args()
    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        probe = folder / "probe.so"
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-o", probe, HERE / "probe.c"], check=True)
        print(HEADING)
        for model in arguments.models or convert_all(folder):
            for fault in check(arguments.dhmap, probe, model, folder):
                print(f"{model.stem}: {fault}", file=sys.stderr)
                failed = True
    return failed


if __name__ == "__main__":
    sys.exit(main())
