"""The adb transport, against a stand-in for the client."""

from pathlib import Path

from flow import Capture, Flow
from harness import main


class Adb(Flow, Capture):
    device = ("--device", "adb")

    def setUp(self):
        super().setUp()
        self.install("adb", Path(__file__).with_name("adb.sh").read_text())
        self.env["ADB_STATE"] = str(self.folder)
        self.env.pop("ANDROID_SERIAL", None)
        self.write("devices", "old\toffline\r\nR5CT1\tdevice\r\n")

    def serials(self):
        calls = [line.split() for line in (self.folder / "calls").read_text().splitlines()]
        return {words[1] for words in calls if words[0] == "-s"}

    def test_the_only_online_device_is_picked(self):
        self.capture("--", "true")
        self.assertEqual(self.serials(), {"R5CT1"})

    def test_several_are_listed_and_a_serial_may_have_a_port(self):
        self.write("devices", "R5CT1\tdevice\n127.0.0.1:5555\tdevice\n")
        done = self.capture("--", "true", status=2)
        self.assertIn("R5CT1 (device), 127.0.0.1:5555 (device)", done.stderr)
        self.device = ("--device", "adb:127.0.0.1:5555")
        self.capture("--", "true")
        self.assertEqual(self.serials(), {"127.0.0.1:5555"})

    def test_adbs_own_variable_chooses_too(self):
        self.write("devices", "a\tdevice\nb\tdevice\n")
        self.env["ANDROID_SERIAL"] = "b"
        self.capture("--", "true")
        self.assertEqual(self.serials(), {"b"})

    def test_with_none_online_the_states_are_shown(self):
        self.write("devices", "a\tunauthorized\nb\tno permissions (missing udev rules?)\n")
        done = self.capture("--", "true", status=2)
        self.assertIn("a (unauthorized), b (no permissions (missing udev rules?))", done.stderr)
        self.write("devices", "")
        self.assertIn("no devices", self.capture("--", "true", status=2).stderr)

    def test_an_offline_or_unknown_device_has_adbs_words(self):
        for serial, words in (("old", "device offline"), ("new", "device 'new' not found")):
            self.device = ("--device", f"adb:{serial}")
            self.assertIn(words, self.capture("--", "true", status=2).stderr)

    def test_a_failed_push_has_the_devices_words(self):
        self.write("fail-push", "remote couldn't create file: Read-only file system")
        done = self.capture("--push", "devices", "--", "echo", "ran", status=2)
        self.assertRegex(done.stderr, "cannot push devices: .*Read-only file system")
        self.assertEqual(done.stdout, "")

    def test_a_missing_client_is_named(self):
        self.env["PATH"] = str(self.remote)
        self.assertIn("adb was not found", self.capture("--", "true", status=2).stderr)

    def test_a_failure_shows_where_adb_gives_no_status(self):
        self.write("old", "")
        self.assertIn("status 3", self.shell("exit 3", status=1).stderr)

    def test_the_default_directory_is_androids(self):
        script = self.write("no-shell", "")
        self.dhmap("capture", *self.device, "--", "true", status=2, env=self.env)
        self.assertIn("cd /data/local/tmp ", script.read_text())

    def test_a_directory_that_cannot_be_removed_is_named(self):
        script = f"printf 'R5CT1\\toffline\\n' >'{self.folder}/devices'"
        done = self.dhmap(*self.words("--", "sh", "-c", script), status=2, env=self.env)
        self.assertRegex(done.stderr, "dhmap-\\w+, which is left on the device: .*device offline")


if __name__ == "__main__":
    main()
