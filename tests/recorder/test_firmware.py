"""The recorder, cross-compiled for a Cortex-M4 and run on an emulated one."""

import subprocess

from harness import TESTS, Case, main

ROOT = TESTS.parent
FIRMWARE = TESTS / "recorder" / "firmware"
COMPILE = ["arm-none-eabi-gcc", "-mcpu=cortex-m4", "-mthumb", "-Os", "-std=c11", "-ffreestanding"]
COMPILE += ["-Wall", "-Wextra", "-Wconversion", "-Werror", f"-I{ROOT / 'include'}"]


class Firmware(Case):
    def tool(self, *words):
        options = {"stdin": subprocess.DEVNULL, "cwd": self.folder, "timeout": 120, "text": True}
        return subprocess.check_output(list(map(str, words)), **options)

    def setUp(self):
        super().setUp()
        self.need("arm-none-eabi-gcc")
        self.tool(*COMPILE, "-c", ROOT / "lib/recorder/recorder.c", "-o", "recorder.o")

    def test_it_takes_under_2_kb_of_flash_and_no_static_memory(self):
        flash, data, bss = self.tool("arm-none-eabi-size", "recorder.o").split()[6:9]
        print(f"{flash} bytes of code and constants")
        self.assertLess(int(flash), 2048)
        self.assertEqual((data, bss), ("0", "0"))

    def test_it_calls_nothing_outside_itself(self):
        self.assertEqual(self.tool("arm-none-eabi-nm", "-u", "recorder.o"), "")

    def test_an_emulated_boards_stream_reads(self):
        self.need("qemu-system-arm")
        link = ["-nostdlib", "-T", FIRMWARE / "link.ld", "-o", "firmware.elf"]
        self.tool(*COMPILE, FIRMWARE / "firmware.c", "recorder.o", *link)
        # With -icount, time is a count of instructions, and so the same on every machine.
        board = ["-M", "mps2-an386", "-nodefaults", "-display", "none", "-icount", "shift=7"]
        self.tool("qemu-system-arm", *board, "-semihosting", "-kernel", "firmware.elf")
        nodes = [{"name": "conv", "op": "conv2d"}, {"name": "pool", "op": "max_pool2d"}]
        entries = [{"id": 1, "nodes": ["conv"]}, {"id": "pool", "nodes": ["pool"]}]
        method = {"name": "forward", "nodes": nodes}
        method["instructions"] = [{"backend": "M4", "entries": entries}]
        self.write("map.json", {"methods": [method]})

        report = self.report("run.dhmrec", "--map", "map.json")
        self.assertEqual((report["runs"], report["unit"]), ({"forward": 40}, "ns"))
        self.assertEqual(report["warnings"], [])
        self.assertGreater(report["wall"], 2**24 / 25e6 * 1e9, "SysTick should have wrapped")
        conv = self.row(report, "1", match="exact", nodes=["conv"], count=40)
        pool = self.row(report, "pool", match="exact", nodes=["pool"], count=40)
        self.assertAlmostEqual(conv["total"] / pool["total"], 3, delta=0.05)
        self.assertLess(conv["max"], conv["min"] * 1.01)


if __name__ == "__main__":
    main()
