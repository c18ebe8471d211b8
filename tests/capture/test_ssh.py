"""The ssh transport, against a real sshd on loopback with keys of its own."""

import getpass
import os
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from flow import Capture, Flow
from harness import main

SERVER = """ListenAddress 127.0.0.1:{port}
HostKey {home}/host
AuthorizedKeysFile {home}/user.pub
PasswordAuthentication no
KbdInteractiveAuthentication no
StrictModes no
PidFile none
PermitUserRC no
SetEnv HOME={home}
"""

CLIENT = """UserKnownHostsFile {home}/known_hosts
GlobalKnownHostsFile /dev/null
IdentitiesOnly yes
IdentityAgent none
KexAlgorithms curve25519-sha256
"""


class Ssh(Flow, Capture):
    server = None

    def start_server(self):
        sshd, keygen = self.need("sshd"), self.need("ssh-keygen")
        scratch = tempfile.TemporaryDirectory()
        self.addClassCleanup(scratch.cleanup)
        home = Ssh.home = Path(scratch.name)
        for name in ("host", "user", "stranger"):
            subprocess.run([keygen, "-q", "-t", "ed25519", "-N", "", "-f", home / name], check=True)
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = Ssh.port = probe.getsockname()[1]
        (home / "known_hosts").write_text(f"[127.0.0.1]:{port} {(home / 'host.pub').read_text()}")
        (home / "server").write_text(SERVER.format(home=home, port=port))
        (home / "client").write_text(CLIENT.format(home=home))
        (home / ".bashrc").write_text("echo A greeting that is no part of any file\n")
        if os.getuid() == 0:
            os.makedirs("/run/sshd", exist_ok=True)  # which its service would make
        log = home / "log"
        log.touch()
        server = subprocess.Popen([sshd, "-D", "-f", home / "server", "-E", log])
        self.addClassCleanup(server.wait)
        self.addClassCleanup(server.terminate)
        while "listening" not in log.read_text():
            if server.poll() is not None:
                self.skipTest(f"sshd did not start: {log.read_text()}")
            time.sleep(0.02)
        Ssh.server = server

    def setUp(self):
        super().setUp()
        client = self.need("ssh")
        if not Ssh.server:
            self.start_server()
        # In place of the user's own configuration.
        self.install("ssh", f'#!/bin/sh\nexec {client} -F {self.home}/client "$@"')
        self.connect("user", self.port)

    def connect(self, key, port):
        address = f"ssh://{getpass.getuser()}@127.0.0.1:{port}"
        self.device = ("--device", address, "--ssh-option", f"IdentityFile={self.home / key}")

    def test_a_refusal_has_the_clients_words(self):
        self.connect("stranger", self.port)
        self.assertIn("Permission denied", self.capture("--", "true", status=2).stderr)
        with socket.socket() as deaf:
            deaf.bind(("127.0.0.1", 0))
            self.connect("user", deaf.getsockname()[1])
            self.assertIn("Connection refused", self.capture("--", "true", status=2).stderr)

    def test_a_lost_connection_is_not_the_commands_failure_and_leaves_nothing_running(self):
        client = self.folder / "bin" / "ssh"
        client.write_text(client.read_text().replace("exec", "echo $$ >client.pid; exec"))
        script = "echo $$; exec sleep 300"
        child = self.start("--repeat", 1, "--", "sh", "-c", script)
        pid = child.stdout.readline().strip()
        os.kill(int((self.folder / "client.pid").read_text()), 9)
        self.assertEqual(child.wait(120), 2)
        self.assertEqual(self.rows()[0]["status"], "error")
        self.assert_ended([pid])
        self.assert_clean()


class Addresses(Capture):
    """With a client that only repeats its words."""

    def attempt(self, address):
        self.install("ssh", '#!/bin/sh\necho "$*" | cut -c 1-120 >&2; exit 255')
        self.device = ("--device", address)
        return self.capture("--", "true", status=2).stderr

    def test_addresses_become_the_clients_words(self):
        self.assertIn("=15 board sh -c", self.attempt("ssh://board/"))
        self.assertIn("-p 2222 me@::1 sh -c", self.attempt("ssh://me@[::1]:2222"))

    def test_a_login_that_runs_no_script_is_quoted(self):
        self.install("ssh", "#!/bin/sh\necho a notice >&2; echo no shell here; exit 1")
        self.device = ("--device", "ssh://board")
        said = self.capture("--", "true", status=2).stderr
        self.assertIn("cannot reach the device: a notice no shell here", said)

    def test_what_is_no_address_is_refused(self):
        for address in ("", "-V", "-u@h", "u@-h", "@h", "h:", "h:x", "h/dir", "[::1", "[::1]x"):
            self.assertIn("HOST[:PORT]", self.attempt(f"ssh://{address}"))

    def test_a_missing_client_is_named(self):
        self.env["PATH"] = str(self.remote)
        self.device = ("--device", "ssh://board")
        self.assertIn("ssh was not found", self.capture("--", "true", status=2).stderr)


if __name__ == "__main__":
    main()
