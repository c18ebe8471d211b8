"""ETDumps as they arrive: stepped, joined, printed to a console, and on odd clocks."""

import base64

from executorch_files import etdump, event, execute, kernel, pte
from harness import CAPTURES, TESTS, Case, main

SINCOS = CAPTURES / "sincos"
DUMP = (SINCOS / "run.etdump").read_bytes()


def console(dump, width=10**6, end="\n"):
    text = base64.b64encode(dump).decode()
    lines = end.join(text[at : at + width] for at in range(0, len(text), width))
    return f'I [executorch] Model executed.{end}echo "{lines}" | base64 -d >etdump.bin{end}'


LOGGERS = [
    "[{at:12.6f}] {text}",
    "12-25 19:00:01.{n:03}  1234  1234 I ExecuTorch: {text}",
    "[00:00:01.{n:03},000] <inf> app: {text}",
    "2026-01-02T19:00:01.{n:07}Z {text}",
    "{n} {text}",
    "\x1b[0;32mI ({n}) et: {text}\x1b[0m",
]


def logged(lines, logger):
    return "".join(
        logger.format(n=n, at=n / 99, text=text) + "\r\n" for n, text in enumerate(lines, 995)
    )


def custom(name, instruction, start, end):
    """A kernel that EXECUTORCH_LIBRARY registered logs its whole name."""
    return [event(name, instruction, start, end), event("OPERATOR_CALL", instruction, start, end)]


class Runs(Case):
    def test_the_mark_in_a_logs_own_text_hides_no_dump(self):
        log = ("grep for BFRDAw in this log\n" + console(DUMP)) * 2
        joined = self.report(self.write("joined", DUMP * 2))
        self.assertEqual(self.report(self.write("log", log))["runs"], joined["runs"])

    def test_a_stepped_method_has_a_run_for_each_pass_over_its_instructions(self):
        report = self.report(TESTS / "runtimes/executorch/data/late/stepped")
        self.assertEqual((report["runs"], report["warnings"]), ({"forward": 3}, []))
        row = self.row(report, "native_call_cos.out")
        self.assertEqual((row["count"], row["source"]), (3, "export_small.py:6"))

    def test_joined_dumps_are_all_read(self):
        one, three = (self.report(self.write("run", DUMP * count)) for count in (1, 3))
        self.assertEqual(three["total"], 3 * one["total"])
        self.assertEqual(sum(three["runs"].values()), 3 * sum(one["runs"].values()))

    def test_a_joined_dump_that_is_cut_short_is_not_dropped_silently(self):
        self.refused("report", self.write("run", DUMP + DUMP[:-99]), saying="byte")

    def test_custom_kernels_are_evidence(self):
        self.write("run", etdump([execute(custom("llama::custom_sdpa.out", 0, 2, 8), 0, 9)]))
        for name, status in ("llama::custom_sdpa.out", 0), ("aten::sin.out", 2):
            program = self.write("model.pte", pte({"forward": [("kernel", name)]}))
            self.dhmap("report", "run", "--program", program, status=status)


class Console(Case):
    def test_a_printed_dump_gives_the_files_rows_in_cycles(self):
        wanted = self.report(SINCOS, "--tick-unit", "cycles")["rows"]
        for text in console(DUMP), console(DUMP, 76), console(DUMP, 80, "\r\n"):
            report = self.report(
                self.write("uart.log", text), SINCOS / "model.pte", SINCOS / "model.etrecord"
            )
            self.assertEqual(report["rows"], wanted)
            self.assertIn("taken for cycles", report["warnings"][0])

    def test_each_line_may_have_a_prefix(self):
        wanted = self.report(self.write("log", console(DUMP)))["rows"]
        whole = len(base64.b64encode(DUMP).rstrip(b"="))
        for logger in LOGGERS:
            for width in 64, 77, whole - 1:
                with self.subTest(logger=logger, width=width):
                    text = logged(console(DUMP, width).splitlines(), logger)
                    self.assertEqual(self.report(self.write("log", text))["rows"], wanted)

    def test_another_message_or_a_lost_line_among_prefixed_ones_is_refused(self):
        lines = console(DUMP, 64).splitlines()
        for at in 2, 5:
            for middle in ["tick", lines[at]], [lines[at][4:]], []:
                self.write("log", logged([*lines[:at], *middle, *lines[at + 1 :]], LOGGERS[1]))
                self.refused("report", "log", saying="may have dropped")

    def test_each_dump_of_a_log_is_read(self):
        once, twice = (self.report(self.write("log", console(DUMP) * count)) for count in (1, 2))
        self.assertEqual(twice["total"], 2 * once["total"])

    def test_dropped_characters_are_named_as_the_cause(self):
        text = console(DUMP)
        self.write("log", text[:200] + text[208:])
        self.refused("report", "log", saying=["log:2", "may have dropped"])


class Clocks(Case):
    def ran(self, events, start, end, *words):
        return self.report(self.write("run", etdump([execute(events, start, end)])), *words)

    def test_a_microcontrollers_kernel_means_cycles_unless_told_otherwise(self):
        events = custom("cortex_m::quantized_add.out", 0, 100, 900)
        report = self.ran(events, 0, 1000)
        self.assertEqual((report["unit"], len(report["warnings"])), ("cycles", 1))
        report = self.ran(events, 0, 1000, "--clock-hz", "1e6")
        self.assertEqual((report["unit"], report["wall"], report["warnings"]), ("ns", 10**6, []))

    def test_a_platform_with_no_clock_is_named(self):
        self.assertIn("no clock", self.ran(custom("my::op.out", 0, 11, 11), 11, 11)["warnings"][0])

    def test_a_counter_wraps_only_where_that_fits_the_call(self):
        wrapped = self.ran(kernel("sin.out", 0, 0xFFFFFFF0, 0x10), 0xFFFFFF00, 0x100)
        self.assertEqual(self.row(wrapped, "native_call_sin.out")["total"], 32)
        early = [event("native_call_sin.out", 0, 500, 499), event("OPERATOR_CALL", 0, 400, 600)]
        report = self.ran(early, 300, 700)
        self.assertEqual(
            (self.row(report, "native_call_sin.out")["total"], report["total"]), (0, 400)
        )


if __name__ == "__main__":
    main()
