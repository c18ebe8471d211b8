"""Figures, pairing and blame, on saved tensors."""

import math
import re
import struct

from harness import main
from tensor_files import CODES, WAVE, AccuracyCase, chain, keys_of, noisy, safetensors

KEYS = [f"layers.{at}:linear:0:0" for at in range(12)]


class Figures(AccuracyCase):
    def point(self, reference, test, verdict="agrees"):
        files = self.sides(safetensors({KEYS[0]: reference}), safetensors({KEYS[0]: test}))
        return self.accuracy(*files, verdict=verdict)["points"][0]

    def test_every_type_is_read(self):
        for dtype in CODES:
            values = [0, 1] if dtype == "BOOL" else [3, 100] if dtype[0] == "U" else [-3, 100]
            self.assertEqual(
                self.point(("F64", values), (dtype, values))["max_abs_error"], 0, dtype
            )
        for dtype, raw, values in [
            ("BF16", struct.pack("<2H", 0xC0A0, 0x0001), [-5, 2**-133]),
            ("F16", struct.pack("<2H", 0x7BFF, 0x8001), [65504, -(2**-24)]),
            ("F8_E4M3", bytes([0x7E, 0x81]), [448, -(2**-9)]),
            ("F8_E5M2", bytes([0x7B, 0x81]), [57344, -(2**-16)]),
        ]:
            self.assertEqual(
                self.point(("F64", values), (dtype, 2, raw))["max_abs_error"], 0, dtype
            )

    def test_long_tensors_are_summed_in_double_around_what_is_not_finite(self):
        reference = [1e30 * math.sin(at) for at in range(5000)]
        test = [value + 1e27 * (at % 7) for at, value in enumerate(reference)]
        test[1500], test[4999] = math.nan, -math.inf
        point = self.point(("F64", reference), ("F64", test), "diverges")
        pairs = [(a, b) for a, b in zip(reference, test) if math.isfinite(b)]
        noise, signal = sum((a - b) ** 2 for a, b in pairs), sum(a * a for a, _ in pairs)
        self.assertEqual((point["compared"], point["nan"], point["inf"]), (4998, 1, 1))
        self.assertAlmostEqual(point["sqnr_db"], 10 * math.log10(signal / noise), 6)
        self.assertAlmostEqual(point["mse"] / (noise / 4998), 1)
        self.assertAlmostEqual(point["max"] / max(b for _, b in pairs), 1)

    def test_a_mask_on_both_sides_is_no_fault(self):
        self.assertEqual(self.point([-math.inf, 1], [-math.inf, 1])["inf"], 1)

    def test_int8_may_clamp_an_inf_on_the_way_but_not_in_the_result(self):
        for at, verdict in (0, "agrees"), (1, "inconclusive"):
            reference = {key: [2, 1] for key in KEYS[:2]}
            test = safetensors(reference, precision="int8")
            reference[KEYS[at]] = [-math.inf, 1]
            self.accuracy(*self.sides(safetensors(reference), test), verdict=verdict)

    def test_a_cast_to_integers_is_blamed_only_where_it_selects_wrong_values(self):
        keys = "bias:mul:0:0", "bias:to:0:0", "bias:add:0:0", "bias.table:embedding:0:0"

        def side(real, index, selected):
            tensors = [real, 5.5], ("I64", [index, 5]), ("I64", [index + 1, 6]), [selected, 1]
            return safetensors(dict(zip(keys, tensors)), chain(*keys), precision="int8")

        reference = side(3.001, 3, 1)
        result = self.accuracy(*self.sides(reference, side(2.999, 2, -1)), verdict="diverges")
        self.assertEqual([culprit["key"] for culprit in result["culprits"]], [keys[1]])
        self.accuracy(*self.sides(reference, side(2.999, 2, 1.001)), verdict="agrees")

    def test_a_reference_that_is_not_finite_proves_nothing(self):
        self.point([math.nan, 1], [2, 1], "inconclusive")

    def test_zeros_on_either_side_are_an_error(self):
        self.assertEqual(self.point([0, 0], [1, 1], "diverges")["sqnr_db"], -999)
        self.assertEqual(self.point([1, 1], [0, 0], "diverges")["sqnr_db"], 0)
        self.assertIsNone(self.point([0, 0], [0, 0])["sqnr_db"])


class Blame(AccuracyCase):
    def along(self, levels, producers=None, **metadata):
        """Sides whose points have these SQNRs. None is not observed."""
        keys = KEYS[: len(levels)]
        reference = safetensors(dict.fromkeys(keys, WAVE), producers or chain(*keys), **metadata)
        test = {key: noisy(WAVE, level) for key, level in zip(keys, levels) if level is not None}
        return self.sides(reference, safetensors(test, precision="int8"))

    def test_the_first_drop_is_blamed_and_not_the_worst_point(self):
        self.assertEqual(self.blamed(*self.along([42, 40, 20, 19, 2])), [KEYS[2]])

    def test_error_that_builds_up_slowly_is_only_noted(self):
        result = self.accuracy(*self.along(range(42, 6, -3)), verdict="agrees")
        self.assertIn("builds up until the SQNR is 9.0 dB", result["notes"][0])

    def test_faults_on_separate_branches_are_both_found(self):
        a, b, c, d = KEYS[:4]
        edges = {a: ["input:0"], b: [a], c: [a], d: [b, c]}
        self.assertEqual(self.blamed(*self.along([40, 10, 15, -5], edges)), [b, c])

    def test_in_a_replay_neighbours_are_both_found(self):
        self.assertEqual(self.blamed(*self.along([40, 10, 15, 40], kind="replay")), KEYS[1:3])

    def test_a_tiny_term_is_no_fault_where_a_sum_drowns_its_error(self):
        for size, reader, is_blamed in (
            (1e-3, "add", False),
            (1e-3, "mul", True),
            (0.1, "add", True),
        ):
            keys = [KEYS[0], "act:mul:0:0", f"act:{reader}:1:0", KEYS[1]]
            values = dict(zip(keys, (WAVE, [size * each for each in WAVE], WAVE, WAVE)))
            test = {key: noisy(values[key], level) for key, level in zip(keys, (40, 15, 39, 10))}
            files = safetensors(values, chain(*keys)), safetensors(test, precision="int8")
            self.assertEqual(self.blamed(*self.sides(*files)), [keys[1 if is_blamed else 3]])

    def test_a_replay_of_another_run_is_refused(self):
        _, test = self.along([40, 10])
        self.dhmap("accuracy", test, "--format=safetensors", "-o", "saved")
        digest = re.search(rb'"digest":"(\w+)"', (self.folder / "saved").read_bytes())[1].decode()
        self.assertEqual(
            self.blamed(*self.along([40, 10], kind="replay", digest=digest)), KEYS[1:2]
        )
        stale = self.along([40, 11], kind="replay", digest=digest)
        self.refused("accuracy", *stale, saying="a replay of another run")
        self.assertIn(
            "another run", self.accuracy(*stale, "--force", verdict="diverges")["warnings"][0]
        )

    def test_what_was_not_observed_is_the_span(self):
        result = self.accuracy(*self.along([None, 40, None, None, 10]), verdict="diverges")
        self.assertEqual(
            [(c["key"], c["span"]) for c in result["culprits"]], [(KEYS[4], KEYS[2:4])]
        )

    def test_a_dropped_dropout_is_in_no_span(self):
        keys = [KEYS[0], "drop:dropout:0:0", KEYS[1]]
        reference = safetensors(dict.fromkeys(keys, WAVE), chain(*keys))
        test = safetensors({KEYS[0]: WAVE, KEYS[1]: noisy(WAVE, 9)})
        result = self.accuracy(*self.sides(reference, test), verdict="diverges")
        self.assertEqual((result["culprits"][0]["span"], result["unpaired"]), ([], [keys[1]]))

    def test_an_unobserved_end_is_inconclusive(self):
        result = self.accuracy(*self.along([40, 40, None]), verdict="inconclusive")
        self.assertIn(KEYS[2], result["doubt"])

    def test_the_cause_of_a_nan_comes_before_it(self):
        reference = safetensors(dict.fromkeys(KEYS[:4], WAVE), chain(*KEYS[:4]))
        spoiled = [math.nan, *WAVE[1:]]
        test = safetensors(dict(zip(KEYS, [noisy(WAVE, 20), WAVE, spoiled, spoiled])))
        self.assertEqual(self.blamed(*self.sides(reference, test)), [KEYS[0], KEYS[2]])

    def test_indices_are_wrong_only_where_their_inputs_are_right(self):
        keys = [KEYS[0], ":argmax:0:0", ":gather:0:0"]
        reference = safetensors(dict(zip(keys, [WAVE, ("I64", [900, 4]), WAVE])), chain(*keys))
        tipped = [("I64", [901, 4]), noisy(WAVE, 3)]
        test = safetensors(dict(zip(keys, [noisy(WAVE, 40), *tipped])), precision="int8")
        result = self.accuracy(*self.sides(reference, test), verdict="agrees")
        self.assertEqual(result["points"][1]["mismatched"], 1)
        test = safetensors(dict(zip(keys, [WAVE, *tipped])))
        self.assertEqual(self.blamed(*self.sides(reference, test)), [keys[1]])

    def test_plain_names_are_compared_in_the_order_of_the_file(self):
        reference = safetensors({"z": WAVE, "a": WAVE, "m": WAVE})
        test = safetensors({"a": noisy(WAVE, 9), "m": noisy(WAVE, 5), "z": WAVE})
        self.assertEqual(self.blamed(*self.sides(reference, test)), ["a"])


class Pairing(AccuracyCase):
    def pairs(self, reference, test, sizes=None):
        """Compares two chains of ops, whose values are all alike."""
        sizes = sizes or ({}, {})
        files = [
            safetensors({key: WAVE[: size.get(key, 64)] for key in keys}, chain(*keys))
            for keys, size in zip((reference + [":end:0:0"], test + [":end:0:0"]), sizes)
        ]
        result = self.accuracy(*self.sides(*files), verdict="agrees")
        paired = {
            point["key"]: point.get("test_key", point["key"]) for point in result["points"][:-1]
        }
        return paired, result["unpaired"]

    def test_a_folded_batch_norm_pairs_with_the_convolution(self):
        conv, norm = "c:conv2d:0:0", "n:batch_norm:0:0"
        self.assertEqual(self.pairs([conv, norm], [conv]), ({norm: conv}, []))
        self.assertEqual(self.pairs([conv], [conv, norm]), ({conv: norm}, []))
        self.assertEqual(self.pairs([conv, norm], [conv, norm]), ({conv: conv, norm: norm}, []))

    def test_a_reference_with_no_edges_may_list_the_batch_norm_alone(self):
        conv, norm, relu = "c:conv2d:0:0", "n:batch_norm:0:0", "a:relu:0:0"
        reference = safetensors({norm: WAVE, relu: WAVE})
        test = safetensors({conv: noisy(WAVE, 9), relu: WAVE}, chain(conv, relu))
        self.assertEqual(self.blamed(*self.sides(reference, test)), [norm])

    def test_a_dropped_op_does_not_shift_its_namesakes(self):
        first, second = "m:slice:0:0", "m:slice:1:0"
        paired = self.pairs([first, second], [first], ({second: 8}, {first: 8}))
        self.assertEqual(paired, ({second: first}, [first]))

    def test_a_replaced_op_does_not_shift_them_either(self):
        reference = ["m:tanh:0:0", "m:add:0:0", "m:relu:0:0"]
        test = ["m:relu:0:0", "m:add:0:0", "m:relu:1:0"]
        self.assertEqual(self.pairs(reference, test), (dict(zip(reference, test)), []))

    def test_an_op_that_became_several_pairs_with_the_last(self):
        paired = self.pairs(["m:silu:0:0"], ["m:sigmoid:0:0", "m:mul:0:0"])
        self.assertEqual(paired, ({"m:silu:0:0": "m:mul:0:0"}, ["m:sigmoid:0:0"]))

    def test_another_module_or_size_is_never_guessed(self):
        a, b = "a:relu:0:0", "b:relu:0:0"
        self.assertEqual(self.pairs([a], [b]), ({}, [a, b]))
        self.assertEqual(self.pairs([a], [a], ({a: 8}, {})), ({}, [a]))

    def test_an_op_that_only_the_test_has_is_in_the_span(self):
        a, extra, b = "a:relu:0:0", "x:mul:0:0", "b:relu:0:0"
        reference = safetensors({a: WAVE, b: WAVE}, chain(a, b))
        test = safetensors({a: WAVE, extra: WAVE, b: noisy(WAVE, 9)}, chain(a, extra, b))
        result = self.accuracy(*self.sides(reference, test), verdict="diverges")
        self.assertEqual((keys_of(result), result["culprits"][0]["span"]), ([a, b], [extra]))

    def test_names_stay_text(self):
        key = "=cmd\x1b[2J</script>:relu:0:0"
        files = self.sides(safetensors({key: WAVE}), safetensors({key: noisy(WAVE, 3)}))
        self.assertEqual(self.blamed(*files), [key])
        for form in "table", "csv", "html":
            text = self.dhmap("accuracy", *files, "--format", form, status=1).stdout
            self.assertNotIn("\x1b", text)
            self.assertNotIn({"csv": ",=cmd", "html": "2J</script>"}.get(form, "\x1b"), text)


if __name__ == "__main__":
    main()
