"""Runs random networks on a real Arm NN, through the build of run_network.cpp that
DHMAP_ARMNN_RUNNER names."""

import json
import os
import subprocess
import unittest

from harness import Case, main


@unittest.skipUnless(os.environ.get("DHMAP_ARMNN_RUNNER"), "DHMAP_ARMNN_RUNNER is unset")
class Live(Case):
    def layers_inferred(self, seed, mode, suffix, key="nodes"):
        """The layers of the first inference, in order, after checking that none is unknown."""
        runner = [os.environ["DHMAP_ARMNN_RUNNER"], str(seed), "30", "run", mode]
        # In half precision Arm NN reads memory that it never wrote, and aborts where Meson's random
        # fill makes that a NaN. This value has glibc fill it with zeros.
        zeroed = {**os.environ, "MALLOC_PERTURB_": "255"}
        subprocess.run(runner, cwd=self.folder, env=zeroed, check=True, timeout=60)
        done = self.dhmap("events", f"run.{suffix}", "--map", "run.dot", "--format", "jsonl")
        self.assertEqual(done.stderr, "")
        events = [json.loads(line) for line in done.stdout.splitlines()]
        self.assertEqual({event["match"] for event in events}, {"inferred", "overhead"})
        return [layer for event in events if event["run"] == 0 for layer in event[key]]

    def test_layers_are_those_that_arm_nn_says_it_ran(self):
        for seed in range(1, 21):
            for suffix in ("json", "log"):
                with self.subTest(seed=seed, suffix=suffix):
                    inferred = self.layers_inferred(seed, "debug", suffix)
                    ran = (self.folder / "run.txt").read_text().split()
                    # The reference backend logs no event for an input or for Quantize.
                    logged = [name for name in ran[1:] if not name.endswith("/quantize")]
                    self.assertEqual([name for name in inferred if name in ran], logged)

    def test_every_layer_is_found_once_with_and_without_half_precision(self):
        for seed in range(1, 21):
            for mode in ("plain", "fp16"):
                with self.subTest(seed=seed, mode=mode):
                    inferred = self.layers_inferred(seed, mode, "json", key="handles")
                    self.assertEqual(len(inferred), len(set(inferred)))
                    self.assertGreater(len(inferred), 20)


if __name__ == "__main__":
    main()
