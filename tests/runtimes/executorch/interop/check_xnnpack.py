"""Exports and runs models on XNNPACK, and checks every row that dhmap infers for them."""

import argparse
import fnmatch
import sys
import tempfile
import warnings
from pathlib import Path

from xnnpack_trial.score import score_capture
from xnnpack_trial.truth import Probe

HEADING = """\
| Model | Events | Inferred | Overhead | Partition | Folded ops | Inspector |
| --- | ---: | ---: | ---: | ---: | ---: | ---: |"""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dhmap")
    parser.add_argument("patterns", nargs="*", default=["*"], help="such as 'resnet*'")
    parser.add_argument("--captures", type=Path, help="keep captures here, and reuse them")
    parser.add_argument("--random", type=int, default=20, help="how many random graphs")
    return parser.parse_args()


def check(dhmap: str, folder: Path) -> bool:
    from xnnpack_trial.capture import inspector_share

    score = score_capture(dhmap, folder, folder / "model.dhmap")
    shares = " | ".join(f"{score.share(m):.1%}" for m in ("inferred", "overhead", "partition"))
    folded = f"{score.folded_found} of {score.folded}"
    cells = (folder.name, score.events, shares, folded, f"{inspector_share(folder):.1%}")
    print("|", " | ".join(map(str, cells)), "|", flush=True)
    for fault in score.faults:
        print(f"{folder.name}: {fault}", file=sys.stderr)
    return not score.faults


def run_trial(arguments: argparse.Namespace, scratch: Path) -> list[bool]:
    probe = Probe(scratch)
    from xnnpack_trial import capture, models

    results = []
    print(HEADING)
    for case in models.cases(arguments.random):
        folder = (arguments.captures or scratch) / case.name
        if not any(fnmatch.fnmatch(case.name, pattern) for pattern in arguments.patterns):
            continue
        try:
            if not (folder / "truth.json").exists():
                capture.capture(case, folder, probe)
        except capture.CannotRun as reason:
            print(f"{case.name}: skipped, as ExecuTorch cannot run it: {reason}", file=sys.stderr)
        else:
            results.append(check(arguments.dhmap, folder))
    return results


def main() -> int:
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        results = run_trial(parse_arguments(), Path(scratch))
    print(f"{sum(results)} of {len(results)} models right")
    return int(not results or not all(results))


if __name__ == "__main__":
    sys.exit(main())
