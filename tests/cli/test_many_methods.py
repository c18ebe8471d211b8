"""Narrowing many methods down never loses one that would fit by itself."""

import os
import random
import subprocess

from executorch_files import etdump, execute, kernel
from harness import Case, main

OPS = ("sin", "cos", "view_copy", "clone", "select_copy", "quantized_add", "embedding", "sym_size")
KERNELS = (*OPS, "sin_", "embedding_byte")


def random_method(rng, name):
    def op():
        return f"aten.{rng.choice(OPS[: rng.choice((2, len(OPS)))])}.default"

    def node(number):
        return {
            "name": f"n{number}",
            "handle": rng.choice((1, 2, 2, None)),
            "op": op() if rng.random() < 0.9 else None,
            "source_op": op() if rng.random() < 0.3 else None,
            "subgraphs": [{"nodes": [{"name": "inner", "op": op()}]}] * (rng.random() < 0.2),
        }

    call = {"handles": [rng.choice((1, 2, 2, 3))], "op": op() if rng.random() < 0.3 else None}
    return {
        "name": name,
        "lists": rng.choice(("some", "top-level", "top-level", "all")),
        "nodes": [node(number) for number in range(rng.randrange(4))],
        "instructions": [call] * rng.choice((0, 1, 2, 2, 2)),
    }


def decoy(number):
    call = {"op": f"aten::other{number}.out"}
    return {"name": f"decoy{number}", "lists": "all", "instructions": [call]}


class ManyMethods(Case):
    def accepts(self, methods):
        command = [os.environ["DHMAP"], "report", "run", "--map"]
        command.append(self.write("map", {"methods": methods}))
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        if done.returncode:
            self.assertIn("does not belong to this trace", done.stderr)
        return done.returncode == 0

    def test_methods_that_cannot_fit_change_nothing(self):
        rng = random.Random(1)
        verdicts = []
        for _ in range(250):
            name = rng.choice(KERNELS[: rng.choice((2, len(KERNELS)))])
            # It takes two contradictions to rule a method out.
            events = kernel(f"{name}.out", 0, 2, 5) + kernel(f"{name}.out", 1, 12, 15)
            self.write("run", etdump([execute(events, 0, 19)]))
            method = random_method(rng, "wanted")
            verdicts.append(self.accepts([method]))
            among_others = self.accepts([decoy(0), method, *map(decoy, range(1, 5))])
            self.assertEqual(among_others, verdicts[-1], (name, method))
        self.assertGreater(min(verdicts.count(True), verdicts.count(False)), 50)


if __name__ == "__main__":
    main()
