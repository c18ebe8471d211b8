"""--measure power, on a made-up sysfs folder whose current the command itself changes."""

import shutil

from flow import Capture
from harness import main

QUICKLY = ["--measure", "power", "--power-interval", 0.01, "--power-window", 10]

# A `cat` that counts the readings. One finds the battery and ten are idle; the rest wait for the
# command to have set its current, so that no result depends on how soon it starts.
GAUGE = """#!/bin/sh
if [ "$1" = current_now ]; then
    echo >>'{folder}/readings'
    count=$(wc -l <'{folder}/readings')
    [ ! -e '{folder}/climbing' ] || exec echo $count
    until [ $count -le 11 ] || [ -e '{folder}/loaded' ]; do sleep 0.01; done
fi
exec {cat} "$@"
"""


class Power(Capture):
    def setUp(self):
        super().setUp()
        self.install("cat", GAUGE.format(folder=self.folder, cat=shutil.which("cat")))

    def battery(self, current, voltage, status="Discharging", kind="now"):
        self.supply = self.folder / "power_supply"
        files = {"type": "Battery", "status": status}
        files |= {f"current_{kind}": current, f"voltage_{kind}": voltage}
        for name, values in (("AC", {"type": "Mains", "current_now": 1}), ("BAT0", files)):
            (self.supply / name).mkdir(parents=True, exist_ok=True)
            for file, value in values.items():
                (self.supply / name / file).write_text(f"{value}\n")
        self.current = self.supply / "BAT0" / f"current_{kind}"

    def measure(self, current, *words, first=":", then="exec sleep 300", **options):
        self.write("readings", "")
        loaded = self.folder / "loaded"
        loaded.unlink(missing_ok=True)
        script = f"echo $$; {first}; echo {current} >{self.current}; touch {loaded}; {then}"
        return self.shell(script, *QUICKLY, "--power-supply", self.supply, *words, **options)

    def figures(self, *columns):
        return [float(self.rows()[0][column]) for column in columns]

    def test_a_supply_that_is_online_is_refused_whatever_the_status(self):
        self.battery(-200, 4000000, status="Not charging")
        (self.supply / "BAT0" / "online").write_text("1\n")
        (self.supply / "AC" / "online").write_text("0\n")
        self.measure(-700)
        (self.supply / "AC" / "online").write_text("1\n")
        self.assertIn("the supply AC is online", self.measure(-700, status=2).stderr)

    def test_units_and_sign_are_detected(self):
        for idle, load, voltage, words in [
            (-200, -700, 4000000, "mA, negative"),
            (200000, 700000, 4000000, "uA, positive"),
            (-200000, -700000, 4000, "uA, negative"),
        ]:
            with self.subTest(words):
                self.battery(idle, voltage)
                done = self.measure(load)
                columns = ("idle_amps", "load_amps", "load_volts", "load_watts", "watts")
                self.assertEqual(self.figures(*columns), [0.2, 0.7, 4, 2.8, 2])
                self.assertEqual(self.rows()[0]["steady"], "true")
                for phrase in ("2.000 W", "700.0 mA", "200.0 mA", words):
                    self.assertIn(phrase, done.stderr)
                self.assert_ended(done.stdout.split())

    def test_a_small_idle_current_takes_the_loads_unit(self):
        self.battery(5000, 4000000, kind="avg")
        self.measure(505000)
        self.assertEqual(self.figures("idle_amps", "watts"), [0.005, 2])

    def test_options_override_the_units(self):
        self.battery(2000, 4000)
        self.measure(7000, "--current-unit", "uA", "--voltage-unit", "V", "--power-tolerance", 1)
        self.assertEqual(self.figures("watts"), [20])

    def test_charging_is_refused_before_the_command_runs(self):
        for status in ("Charging", "Full"):
            self.battery(200, 4000, status)
            done = self.measure(700, status=2)
            self.assertIn(f"on a charger (its status is {status})", done.stderr)
            self.assertEqual(done.stdout, "")

    def test_charging_is_refused_by_its_sign_or_when_it_begins(self):
        self.battery(200, 4000, "Unknown")
        done = self.measure(700, "--discharge-sign", "negative", status=2)
        self.assertIn("by its sign", done.stderr)
        self.assertIn("by its sign", self.measure(-700, status=2).stderr)
        self.battery(200, 4000)
        self.supply /= "BAT0"
        plug_in = f"echo Charging >{self.supply}/status"
        self.assert_ended(self.measure(700, "--repeat", 3, first=plug_in, status=2).stdout.split())
        self.assertEqual([(row["status"], row["watts"]) for row in self.rows()], [("error", "")])

    def test_a_current_that_never_settles_ends_at_the_limit(self):
        self.battery(200, 4000)
        self.write("climbing", "")
        done = self.measure(700, "--power-limit", 1, "--power-tolerance", 0.1)
        self.assertIn("not steady", done.stderr)
        self.assertEqual(self.rows()[0]["steady"], "false")

    def test_a_command_with_results_runs_to_its_end(self):
        self.battery(200, 4000)
        measured = f"until [ $(wc -l <{self.folder}/readings) = 21 ]; do sleep 0.01; done"
        self.measure(700, "--pull", "t", then=f"{measured}; sleep 0.5; echo >t; echo score: 3")
        self.assertEqual(self.figures("score", "exit_code"), [3, 0])
        self.assertTrue((self.out / "t").exists())

    def test_what_cannot_be_measured_is_an_error(self):
        self.battery(200, 4000)
        words = ["--measure", "power", "--power-interval", 100, "--power-supply", self.supply]
        self.assertIn("ended before", self.capture(*words, "--", "true", status=2).stderr)
        self.assertIn("reads 0", self.measure(0, status=2).stderr)
        self.battery("n/a", 4000)
        self.assertIn("n/a", self.measure(700, status=2).stderr)
        self.supply = self.remote
        self.assertIn("cannot find a battery", self.measure(700, status=2).stderr)


if __name__ == "__main__":
    main()
