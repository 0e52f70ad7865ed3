"""The installed package, as a user sees it."""

import doctest
import pickle
import subprocess
import sys
import sysconfig
import threading
from pathlib import Path

import pytest

import wavesmith

ROOT = Path(__file__).parents[3]
EXAMPLE = ROOT / "examples" / "softmax.s"


def test_the_documentation_runs() -> None:
    for outcome in doctest.testmod(wavesmith), doctest.testfile(str(ROOT / "docs/python.md"), module_relative=False):
        assert outcome.attempted > 0 and outcome.failed == 0


def test_the_command_is_a_native_program_and_agrees_with_the_module() -> None:
    command = Path(sysconfig.get_path("scripts")) / f"wavesmith{sysconfig.get_config_var('EXE')}"
    assert not command.read_bytes().startswith(b"#!")
    output = subprocess.run([command, "asm", EXAMPLE, "-o", "-"], check=True, capture_output=True).stdout
    assert output == wavesmith.assemble(EXAMPLE.read_text()) == wavesmith.assemble(EXAMPLE.read_bytes())


def test_disassembly_assembles_to_the_same_kernel() -> None:
    first = wavesmith.assemble(EXAMPLE.read_text())
    second = wavesmith.assemble(wavesmith.disassemble(first))
    assert wavesmith.functions(first)[0].code == wavesmith.functions(second)[0].code
    assert wavesmith.kernels(first) == wavesmith.kernels(second)
    assert wavesmith.kernels(first)[0].arguments[0].kind == "global_buffer"
    assert wavesmith.extract(first)[0].data == first


def test_errors_carry_their_diagnostics_across_processes() -> None:
    with pytest.raises(wavesmith.SourceError) as caught:
        wavesmith.assemble(".macro bad\nv_mov_b32 v0, v999\n.endm\nbad\ns_nothing", "gfx942", name="k.s")
    error = pickle.loads(pickle.dumps(caught.value))
    first, second = error.diagnostics
    assert first.place == wavesmith.Place("k.s", 2, 15, "v_mov_b32 v0, v999")
    assert (first.trace[0].place.line, second.place.line) == (4, 5)
    assert str(error).startswith("k.s:2:15: error: ")


def test_bad_arguments_raise() -> None:
    with pytest.raises(wavesmith.OptionsError, match="did you mean `gfx942`"):
        wavesmith.assemble("", "gfx9422")
    with pytest.raises(ValueError, match="no wave32"):
        wavesmith.assemble("", "gfx942", wave_size=32)
    with pytest.raises(TypeError, match="str or bytes"):
        wavesmith.assemble(EXAMPLE)  # type: ignore[arg-type]
    with pytest.raises(wavesmith.ObjectError):
        wavesmith.disassemble(b"\x7fELF")


def test_warnings_and_printing(capsys: pytest.CaptureFixture[str]) -> None:
    with pytest.warns(wavesmith.SourceWarning, match="careful"):
        wavesmith.assemble('.print "hello"\n.warning "careful"', "gfx942")
    assert capsys.readouterr().out == "hello\n"


def test_source_reads_only_what_it_is_given() -> None:
    source = f'.incbin "{EXAMPLE.as_posix()}"'
    with pytest.raises(wavesmith.SourceError, match="may not read files"):
        wavesmith.assemble(source, "gfx942")
    with pytest.raises(wavesmith.SourceError, match="lacks it"):
        wavesmith.assemble(source, "gfx942", includes={})
    code = wavesmith.assemble('.include "a"', "gfx942", format="raw", includes=lambda name, _: f"s_nop {len(name)}")
    assert code == b"\x01\x00\x80\xbf"
    with pytest.raises(ZeroDivisionError):
        wavesmith.assemble(source, "gfx942", includes=lambda *_: str(1 / 0))


def test_linking() -> None:
    assembler = wavesmith.Assembler("gfx942", format="relocatable")
    first, second = (assembler.assemble(f".globl {name}\n{name}: s_endpgm") for name in "ab")
    assert [function.name for function in wavesmith.functions(wavesmith.link([first, second]))] == ["a", "b"]
    with pytest.raises(wavesmith.LinkError):
        wavesmith.link([first, first])


def test_decoding() -> None:
    code = wavesmith.assemble("top: v_add_f32 v1, -|v2|, 0.5 clamp\ns_branch top", "gfx942", format="raw")
    add, branch, rest = wavesmith.decode(code + b"\0", "gfx942", address=0x100)
    assert isinstance(add, wavesmith.Instruction) and isinstance(branch, wavesmith.Instruction)
    result, left, right = add.operands[:3]
    assert (result.role, result.value) == ("write", wavesmith.Register("vector", 1, 1, None))
    assert (left.text, left.neg, left.abs, right.value) == ("-|v2|", True, True, 0.5)
    assert (add.family, add.modifiers["clamp"], bytes(add)) == ("vector_alu", 1, code[:8])
    assert (branch.flow, branch.branch_target) == ("branch", 0x100)
    assert rest == wavesmith.Undecodable(0x10C, 1)


def test_checking() -> None:
    source = "global_load_dword v0, v[2:3], off\nv_mov_b32 v1, v0\ns_endpgm"
    for report in wavesmith.Assembler("gfx942").check(source), wavesmith.check(wavesmith.assemble(source, "gfx942")):
        assert [(finding.offset, finding.fix.strip()) for finding in report.findings] == [(8, "s_waitcnt vmcnt(0)")]


def test_the_gil_is_released() -> None:
    """With switching put off, this thread can run during the call only if the call lets go of the GIL."""
    assembler, results = wavesmith.Assembler("gfx942"), []
    worker = threading.Thread(target=lambda: results.append(assembler.assemble(".rept 2000000\ns_nop 0\n.endr")))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(100)
    try:
        worker.start()
        assert not results
    finally:
        sys.setswitchinterval(interval)
        worker.join()
    assert len(results[0]) > 8_000_000
