"""How the command's process ends when its output is lost, or on Ctrl-C."""

import os
import signal
import subprocess
import sys

import pytest

PROGRAM = [sys.executable, "-m", "strips_planner"]
PLAN = ["plan", "domain.pddl", "sussman.pddl"]
COMMANDS = [PLAN, [*PLAN, "--json"], ["check", "domain.pddl"], ["run", "slip.yaml"], ["--help"]]


@pytest.fixture(autouse=True)
def folder(examples, monkeypatch):
    monkeypatch.chdir(examples / "blocks")
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)


def ending(command, **streams):
    done = subprocess.run(command, stderr=subprocess.PIPE, text=True, check=False, **streams)
    return done.returncode, done.stderr


def redirected(words, redirection):
    return ending(["sh", "-c", f'"$@" {redirection}', "sh", *PROGRAM, *words])


@pytest.mark.parametrize("words", COMMANDS, ids=" ".join)
def test_a_full_disk_is_named_and_is_no_verdict(words):
    message = "strips-planner: cannot write the output: No space left on device\n"
    assert redirected(words, ">/dev/full") == (4, message)


@pytest.mark.parametrize("words", COMMANDS, ids=" ".join)
def test_a_pipe_that_nobody_reads_is_named_and_is_no_verdict(words):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        code, message = ending([*PROGRAM, *words], stdout=pipe)
    assert (code, message) == (4, "strips-planner: cannot write the output: Broken pipe\n")


@pytest.mark.parametrize("redirection", [">&-", ">/dev/full 2>&1"])
def test_no_stream_at_all_is_no_verdict(redirection):
    code, message = redirected(PLAN, redirection)
    assert (code, "Traceback" in message) == (4, False)


SWALLOWED_INTERRUPT = """
import os, runpy, signal, sys, time

class Finder:
    def find_spec(self, name, *_):
        if name == module:
            try:
                os.kill(os.getpid(), signal.SIGINT)
                time.sleep(60)
            except KeyboardInterrupt as error:  # as NumPy and pybind11 do
                raise ImportError("initialization failed") from error

module = sys.argv.pop(1)
sys.meta_path.insert(0, Finder())
runpy.run_module("strips_planner", run_name="__main__")
"""


@pytest.mark.parametrize("module", ["argparse", "strips_planner.cli.run", "yaml"])
def test_ctrl_c_during_an_import_ends_the_command_without_a_word(module):
    command = [sys.executable, "-c", SWALLOWED_INTERRUPT, module, "run", "slip.yaml"]
    assert ending(command, preexec_fn=heed_ctrl_c) == (130, "")


def test_ctrl_c_while_a_file_is_read_ends_the_command_without_a_word(tmp_path):
    os.mkfifo(domain := tmp_path / "domain.pddl")
    command = [*PROGRAM, "check", domain]
    with (
        subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=heed_ctrl_c) as process,  # noqa: PLW1509
        domain.open("w"),
    ):
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (130, b"")


INTERRUPTED_CHILD = """
import os, runpy, signal, subprocess

class Popen(subprocess.Popen):
    def communicate(self, text):
        subprocess.Popen = Popen.__base__
        self.stdin.write(" " * 2**20)  # more than a pipe holds, so the child is up and reading
        os.killpg(0, signal.SIGINT)
        return super().communicate(text)

subprocess.Popen = Popen
runpy.run_module("strips_planner", run_name="__main__")
"""


def test_ctrl_c_spares_the_process_that_mujoco_starts_as_it_loads():
    pytest.importorskip("pinocchio", reason="needs the extra [sim]")
    command = [sys.executable, "-c", INTERRUPTED_CHILD, "demo", "--no-ros", "--blocks=2"]
    assert ending(command, preexec_fn=heed_ctrl_c, start_new_session=True) == (130, "")


def heed_ctrl_c():
    """A shell's background job, which these tests may be, ignores it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
