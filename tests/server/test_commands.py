import os
import signal
import socket
import subprocess
import sys

import pytest
from click.testing import CliRunner

from explorer.cli import COMMANDS, main
from explorer.cli.account import ask_for_password
from explorer.cli.saving import write, writing
from explorer.cli.terminal import memory
from tests.commands import offerscope
from tests.conftest import SMALL_SCENARIO
from tests.servers import OFFERSCOPE


@pytest.mark.parametrize("name", COMMANDS)
def test_every_commands_help_has_an_example(name):
    usage, _, rest = CliRunner().invoke(main, [name, "--help"]).output.partition("\n")
    assert usage.startswith("Usage:")
    assert f"offerscope {name} " in rest.replace("\n", " ")


def test_the_help_lists_every_command():
    listed = CliRunner().invoke(main, ["--help"]).output.partition("Commands:\n")[2]

    assert [line.split()[0] for line in listed.splitlines()] == list(COMMANDS)


def test_no_command_loads_django_before_it_needs_a_database():
    program = (
        "import sys; from explorer.cli import COMMANDS, main;"
        "[main([name, '--help'], standalone_mode=False) for name in COMMANDS];"
        "sys.exit('django' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).returncode == 0


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_closed_pipe_ends_a_command_quietly(tmp_path, options):
    (tmp_path / "a.yaml").write_text(SMALL_SCENARIO)
    reader, writer = os.pipe()
    os.close(reader)
    command = [OFFERSCOPE, "run", tmp_path / "a.yaml", *options]
    ended = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)

    assert (ended.returncode, ended.stderr) == (141, b"")


def test_ctrl_c_ends_a_command_quietly(tmp_path):
    os.mkfifo(tmp_path / "slow.yaml")
    running = subprocess.Popen(
        [OFFERSCOPE, "run", tmp_path / "slow.yaml"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with (tmp_path / "slow.yaml").open("w"):  # opens once the command reads it
        running.send_signal(signal.SIGINT)
        assert (running.communicate()[1], running.returncode) == (b"", 130)


def test_ctrl_c_at_the_password_prompt_is_not_a_missing_password(monkeypatch):
    def interrupt(prompt):
        raise KeyboardInterrupt

    monkeypatch.setattr("click.termui.hidden_prompt_func", interrupt)

    with pytest.raises(KeyboardInterrupt):
        ask_for_password()


def test_a_mistyped_command_gets_a_suggestion():
    assert "Did you mean 'sweep'?" in CliRunner().invoke(main, ["swep"]).stderr


def test_an_error_cannot_send_commands_to_the_terminal():
    refused = CliRunner().invoke(main, ["run", "\x1b]0;title\x07.yaml"])

    assert refused.stderr.startswith("\ufffd]0;title\ufffd.yaml: cannot be read")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("profile kept --svg kept", "kept: Cannot write it"),
        ("profile a.yaml --svg kept --speedscope kept", "kept: Cannot write it"),
        ("bench --against kept --folded kept", "kept: Cannot write it"),
        ("bench nonesuch --folded kept", '"nonesuch" is not'),
        ("explain a.yaml --framework f --output kept --baseline kept", "kept: Cannot write it"),
        ("sweep a.yaml --vary seed=1 --resume kept --csv kept", "kept: Cannot write it"),
    ],
)
def test_a_mistake_destroys_no_file(tmp_path, monkeypatch, line, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.yaml").write_text(SMALL_SCENARIO)
    (tmp_path / "kept").write_text("main;work 1")

    refused = CliRunner().invoke(main, line.split())

    assert refused.stderr.startswith(message)
    assert (tmp_path / "kept").read_text() == "main;work 1"


def test_an_interrupted_file_leaves_the_old_one_and_nothing_else(tmp_path):
    (tmp_path / "old").write_text("whole")

    with pytest.raises(KeyboardInterrupt), writing(tmp_path / "old") as file:
        file.write(b"ha")
        raise KeyboardInterrupt

    assert [path.read_text() for path in tmp_path.iterdir()] == ["whole"]


def test_a_private_file_stays_private_when_it_is_replaced(tmp_path):
    (tmp_path / "cluster.yaml").touch(0o600)

    write("agents: []", tmp_path / "cluster.yaml")

    assert (tmp_path / "cluster.yaml").stat().st_mode & 0o777 == 0o600


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        refused = CliRunner().invoke(main, ["serve", "--port", str(port)])

    assert refused.exit_code == 2
    assert f"port {port}: Address already in use" in refused.stderr


@pytest.mark.parametrize(
    "setting",
    [{"OFFERSCOPE_JOB_SECONDS": "1h"}, {"DATABASE_URL": "nonsense"}, {"REDIS_URL": "queue:6379"}],
    ids=str,
)
def test_a_wrong_setting_is_named(setting):
    refused = offerscope("migrate", **setting)

    assert refused.returncode == 2
    assert refused.stderr.startswith(*setting)


def test_sizes_have_three_digits_and_a_unit():
    assert list(map(memory, [5, 33_030_144])) == ["5 B", "31.5 MB"]
