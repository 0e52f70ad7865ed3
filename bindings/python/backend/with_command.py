"""A build backend that adds the `wavesmith` command to maturin's wheel.

maturin packs an extension module or a program, but not both. It does install whatever lies in the wheel's data
folder, so the program is built first and put there. Unlike an entry point, it then starts without the interpreter.
"""

import json
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import maturin

DATA = Path("wavesmith._native.data")

build_sdist = maturin.build_sdist
get_requires_for_build_editable = maturin.get_requires_for_build_editable
get_requires_for_build_sdist = maturin.get_requires_for_build_sdist
get_requires_for_build_wheel = maturin.get_requires_for_build_wheel
prepare_metadata_for_build_editable = maturin.prepare_metadata_for_build_editable
prepare_metadata_for_build_wheel = maturin.prepare_metadata_for_build_wheel


def build_wheel(
    wheel_directory: str, config_settings: Mapping[str, Any] | None = None, metadata_directory: str | None = None
) -> str:
    with command_in_data_folder(config_settings):
        return maturin.build_wheel(wheel_directory, config_settings, metadata_directory)


def build_editable(
    wheel_directory: str, config_settings: Mapping[str, Any] | None = None, metadata_directory: str | None = None
) -> str:
    with command_in_data_folder(config_settings):
        return maturin.build_editable(wheel_directory, config_settings, metadata_directory)


@contextmanager
def command_in_data_folder(config_settings: Mapping[str, Any] | None) -> Iterator[None]:
    command = build_command(maturin.get_maturin_pep517_args(config_settings))
    try:
        (DATA / "scripts").mkdir(parents=True, exist_ok=True)
        shutil.copy(command, DATA / "scripts")
        yield
    finally:
        shutil.rmtree(DATA)


def build_command(maturin_arguments: list[str]) -> str:
    """Builds the program with the profile and for the target that maturin was given, and tells where it is."""
    words = [word for argument in maturin_arguments for word in argument.split("=", 1)]
    given = {flag: value for flag, value in zip(words, words[1:], strict=False) if flag in ("--profile", "--target")}
    flags = [f"{flag}={value}" for flag, value in ({"--profile": "release"} | given).items()]
    cargo = ["cargo", "build", "--package=wavesmith", "--bin=wavesmith", "--message-format=json-render-diagnostics"]
    messages = subprocess.run(cargo + flags, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    return next(str(path) for message in messages if (path := json.loads(message).get("executable")))
