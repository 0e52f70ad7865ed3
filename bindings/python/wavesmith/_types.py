"""The plain data and the exceptions that the native module gives. All of them can be pickled."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True, slots=True)
class Place:
    """A place in source. Lines and columns count from 1."""

    file: str
    line: int
    column: int
    text: str
    """The source line."""


@dataclass(frozen=True, slots=True)
class Note:
    """Another place that has a part in a diagnostic."""

    message: str
    place: Place


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """An error or a warning. `str` gives it as `file:line:column: error:` with the source line."""

    severity: Literal["error", "warning"]
    message: str
    place: Place | None
    rule: str | None
    """The strict rule that refuses what LLVM would accept."""
    help: str | None
    labels: list[Note]
    trace: list[Note]
    """The macro calls and includes that led to the place, innermost first."""
    rendered: str = field(repr=False)

    def __str__(self) -> str:
        return self.rendered


class Error(Exception):
    """A call failed. `diagnostics` has every error, and any warnings."""

    def __init__(self, message: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.diagnostics = list(diagnostics)


class OptionsError(Error, ValueError):
    """A target or another option is not valid."""


class SourceError(Error):
    """Source does not assemble."""


class LinkError(Error):
    """Objects do not link."""


class ObjectError(Error, ValueError):
    """Bytes are not the kind of file that was expected, or are damaged."""


class SourceWarning(UserWarning):
    """Source assembled, with this warning."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.diagnostic = diagnostic


@dataclass(frozen=True, slots=True)
class Register:
    """Consecutive registers of one bank."""

    bank: str
    """`vector`, `accumulator`, `scalar`, `trap`, or a special register such as `vcc`, `exec`, `m0` or `scc`."""
    first: int
    count: int
    half: Literal["low", "high"] | None


@dataclass(frozen=True, slots=True)
class Operand:
    """An operand of an instruction."""

    text: str
    field: str
    """The name of its field in AMD's guides, such as `vdst` or `src0`."""
    value: Register | int | float | None
    """`None` stands for `off`."""
    role: Literal["read", "write", "read_write"]
    implicit: bool
    """Whether the instruction uses it without naming it."""
    neg: bool
    abs: bool
    sext: bool


@dataclass(frozen=True, slots=True)
class Undecodable:
    """Bytes that are no instruction of the target."""

    address: int
    size: int


@dataclass(frozen=True, slots=True)
class Argument:
    """A kernel argument. Text that the metadata leaves out is empty."""

    name: str
    type_name: str
    kind: str
    """Such as `global_buffer` or `by_value`."""
    address_space: str
    offset: int
    size: int


@dataclass(frozen=True, slots=True)
class Kernel:
    """A kernel and its resources. What only metadata can tell is `None` without it."""

    name: str
    wave_size: int
    vgprs: int
    """With the AGPRs, on processors where both banks share a file."""
    agprs: int
    sgprs: int | None
    lds_bytes: int
    scratch_bytes: int
    kernarg_bytes: int
    work_group_size: int | None
    waves_per_simd: int
    arguments: list[Argument]


@dataclass(frozen=True, slots=True)
class Extracted:
    """A code object from a bundle or a host file."""

    target: str
    data: bytes = field(repr=False)


@dataclass(frozen=True, slots=True)
class Finding:
    """An instruction that may run too soon after another. Offsets are bytes from the start of the function."""

    rule: str
    target: str
    function: str
    offset: int
    cause_offset: int
    fix: str
    """The weakest instructions that mend it when put before `offset`."""
    diagnostic: Diagnostic


@dataclass(frozen=True, slots=True)
class Report:
    """The outcome of a check. Code is known to be clean only if both lists are empty."""

    findings: list[Finding]
    unchecked: list[Diagnostic]
