"""Plants one fault at a random layer of real architectures, runs them, and checks what is blamed.

It also runs each model with no fault, and tries each thing that the Python helpers promise.
"""

import argparse
import logging
import random
import sys
import tempfile
import traceback
import warnings
from functools import partial
from pathlib import Path

from package import import_package

PARTS = ("features", "clean", "faults")
# A backend fuses a convolution, its batch norm and its activation, and no tap can part them.
LONGEST_SPAN = 2


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dhmap")
    parser.add_argument("parts", nargs="*", default=PARTS, help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--trials", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0, help="of the first trial")
    parser.add_argument("--captures", type=Path, help="keep each trial's files here")
    return parser.parse_args()


def check_features(dhmap):
    import torch
    from accuracy_trial.features import CHECKS

    held = 0
    for check in CHECKS:
        torch.manual_seed(0)
        try:
            check(dhmap)
            held += 1
        except Exception:
            print(f"{check.__name__}:\n{traceback.format_exc(-4)}", flush=True)
    print(f"{held} of {len(CHECKS)} features hold")
    return held == len(CHECKS)


def check_clean(compare):
    import torch
    from accuracy_trial import faults, models

    builders = {"mobilenet": partial(models.mobilenet, None), "bert": models.bert}
    alarms = 0
    for name, build in builders.items():
        for precision in "float", "int8":
            torch.manual_seed(0)
            quantize = faults.quantizer() if precision == "int8" else None
            model, inputs = build()
            options = {"quantize": quantize, "calibration": models.calibration(inputs)}
            result = compare(f"{name}_{precision}", model, inputs, **options)
            quiet = all(
                (each.verdict, each.precision, each.warnings) == ("agrees", precision, [])
                for each in (result, result.end_to_end)
            )
            alarms += not quiet
            print(f"clean {name} {precision}: {result!r}, {result.end_to_end!r}", flush=True)
    print(f"{alarms} alarms on {2 * len(builders)} clean models")
    return not alarms


def names_only(result, layer):
    """Whether there is one culprit, which is the layer or the fused group that holds it."""
    if len(result.culprits) != 1:
        return False
    (culprit,) = result.culprits
    inside = [key.rsplit(":", 3)[0] for key in culprit["span"]]
    return layer == culprit["module"] or (layer in inside and len(inside) <= LONGEST_SPAN)


def run_trial(compare, seed):
    import torch
    from accuracy_trial import faults, models

    torch.manual_seed(seed)
    build, is_quantized = (models.mobilenet, models.bert)[seed % 2], seed % 4 >= 2
    model, inputs = build()
    fault = faults.plant(model, random.Random(seed), is_quantized)
    quantize = faults.quantizer() if is_quantized else None
    if fault.kind == "range":
        quantize = faults.miscalibrate(fault.layer, inputs)
    result = compare(f"trial{seed}", model, inputs, test_model=fault.model, quantize=quantize)
    named = names_only(result, fault.layer), names_only(result.end_to_end, fault.layer)
    blamed = "" if named[0] else f", but blames {[each['key'] for each in result.culprits]}"
    title = f"{build.__name__} {result.precision}, {fault.kind} of {fault.layer}"
    print(f"trial {seed}: {title}: {named[0]}, with no replay {named[1]}{blamed}", flush=True)
    return named


def check_faults(compare, seeds):
    replayed, plain = map(sum, zip(*(run_trial(compare, seed) for seed in seeds)))
    print(f"named the layer in {replayed} of {len(seeds)} trials, and with no replay in {plain}")
    return replayed >= 0.95 * len(seeds)


def run(arguments, scratch):
    dhmap = import_package(scratch)
    from executorch.extension.pybindings import portable_lib  # isort: skip (it must load first)
    import executorch.kernels.quantized  # noqa: F401 (it registers kernels)
    from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner

    portable_lib._unsafe_reset_threadpool(1)
    logging.disable(logging.WARNING)

    def compare(name, model, inputs, **options):
        folder = arguments.captures and arguments.captures / name
        return dhmap.check_accuracy(
            model, inputs, lower=XnnpackPartitioner(), folder=folder, **options
        )

    seeds = range(arguments.seed, arguments.seed + arguments.trials)
    parts = {
        "features": partial(check_features, dhmap),
        "clean": partial(check_clean, compare),
        "faults": partial(check_faults, compare, seeds),
    }
    return [parts[name]() for name in arguments.parts]


def main():
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        return int(not all(run(parse_arguments(), Path(scratch))))


if __name__ == "__main__":
    sys.exit(main())
