"""Writes the regular part of the Fortran modules from the C headers, so that the two cannot drift apart.

Usage: generate.py starweave_c|starweave_calls|starweave_mpi_c|starweave_mpi_calls

A "c" file has the constants, types and C interfaces, and a "calls" file the procedures that programs use. A
function whose form is not known here is left out, and tests/lib/bindings/complete.sh then names it.
"""

from __future__ import annotations

import itertools
import re
import sys
import textwrap
from dataclasses import dataclass, field

import public_api
from public_api import Function, Variable

# StarPU's handles have no Fortran form.
MAIN_HEADERS = [path for path in public_api.headers() if path.name not in ("mpi.h", "starpu.h")]
MPI_HEADERS = [path for path in public_api.headers() if path.name == "mpi.h"]
EVERYTHING = public_api.read(MAIN_HEADERS + MPI_HEADERS)
HANDLES = [*EVERYTHING.handles, "sw_kernel"]
# What the C macros fill in, and a Fortran program never sees.
HIDDEN = ("sw_kernel", "sw_parameter", "sw_binding", "sw_pointee_", "sw_handover_", "sw_location", "SW_PARAMETER_",
          "SW_DIALECT_", "sw_array_list")
# Types that support.F90 defines around their C form.
WRAPPED_TYPES = ("sw_selector", "sw_argument")
# Positions, which count from 1 in Fortran.
POSITIONS = ("first", "component", "field", "index")
# Values that must have the type of one of the call's arrays.
ITEMS = ("item", "scalar", "first", "step")
NUMBERS = {"int": "integer(c_int)", "size_t": "integer(c_size_t)", "int64_t": "integer(c_int64_t)",
           "uint64_t": "integer(c_int64_t)", "double": "real(c_double)", "bool": "logical(c_bool)",
           "char": "character(kind=c_char)", "MPI_Comm": "integer(c_int)",
           **{name: "integer(c_int)" for name in EVERYTHING.enums}}
ZEROS = {"integer": "0", "real": "0", "logical": ".false.", "character": "c_null_char",
         "type(c_ptr)": "c_null_ptr", "type(c_funptr)": "c_null_funptr"}


def base_of(c_type: str) -> str:
    return re.sub(r"\bconst\b|\*", "", c_type).strip()


def is_text(variable: Variable) -> bool:
    return variable.type in ("const char *", "char")


def has_two_forms(struct: str) -> bool:
    """Whether Fortran programs see another type than the interoperable one: one with Fortran strings."""
    return struct in WRAPPED_TYPES or any(
        is_text(member) or has_two_forms(member.type) for member in EVERYTHING.structs.get(struct, []))


def c_type_of(c_type: str) -> str:
    """The interoperable type of a field, or of a parameter that is passed by value."""
    base = base_of(c_type)
    if "(*)" in c_type or base in EVERYTHING.function_types:
        return "type(c_funptr)"
    if "*" in c_type:
        return "type(c_ptr)"
    return NUMBERS.get(base) or f"type({'c_' if has_two_forms(base) else ''}{base})"


def initialized(fortran_type: str, name: str) -> str:
    zero = ZEROS.get(fortran_type) or ZEROS.get(fortran_type.partition("(")[0])
    return f"{fortran_type} :: {name} = {zero}" if zero else f"{fortran_type} :: {name}"


def c_field(member: Variable) -> str:
    if base_of(member.type) in HANDLES and member.type.count("*") == 1:
        return f"type({base_of(member.type)}) :: {member.name}"
    text = initialized(c_type_of(member.type), member.name + (f"({member.extent})" if member.extent else ""))
    return text.replace(" ::", ", private ::") if member.name == "reserved" else text


def fortran_field(member: Variable) -> str:
    if is_text(member):
        return f"character(:), allocatable :: {member.name}"
    if member.type in EVERYTHING.structs:
        return f"type({member.type}) :: {member.name}"
    return c_field(member).replace("logical(c_bool)", "logical")


def block(first: str, body: list[str], last: str) -> list[str]:
    return [first, *(f"    {line}" if line else "" for line in body), last, ""]


def converter(struct: str) -> list[str]:
    """Copies the fields of options to their C form, or those of a result from it."""
    members = [member for member in EVERYTHING.structs[struct] if member.name != "reserved"]
    if is_input(struct):
        head = [f"type({struct}), intent(in) :: from", f"type(c_{struct}), intent(out) :: to",
                "type(text_pool), intent(inout), target :: texts"]
        body = [f"to%{m.name} = from%{m.name}" if not is_text(m) else
                "if (allocated(from%file)) to%file = lasting_text(from%file)" if m.name == "file" else
                f"if (allocated(from%{m.name})) call keep_text(texts, from%{m.name}, to%{m.name})" for m in members]
    else:
        head = [f"type(c_{struct}), intent(in) :: from", f"type({struct}), intent(out) :: to"]
        body = [f"call read_text(from%{m.name}, to%{m.name})" if is_text(m) else
                f"call convert_{m.type}(from%{m.name}, to%{m.name})" if has_two_forms(m.type) else
                f"to%{m.name} = from%{m.name}" for m in members]
    arguments = "from, to, texts" if is_input(struct) else "from, to"
    return block(f"recursive subroutine convert_{struct}({arguments})", head + body, "end subroutine")


def is_input(struct: str) -> bool:
    return any(p.type == f"const {struct} *" for function in EVERYTHING.functions for p in function.parameters)


@dataclass
class Passing:
    """How one C parameter is declared in the interface, and how the Fortran procedure supplies it."""

    interface: str
    actual: str
    dummy: str = ""  # empty if the procedure works the value out
    variables: list[str] = field(default_factory=list)
    checks: list[str] = field(default_factory=list)
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)


def is_count(parameter: Variable) -> bool:
    return parameter.type == "size_t" and parameter.name.split("_")[-1] == "count"


def lists_before(function: Function, count: Variable) -> list[Variable]:
    """The parameters whose number of entries `count` gives."""
    earlier = function.parameters[:function.parameters.index(count)]
    return list(itertools.takewhile(
        lambda p: p.type.endswith("*const *") or (
            p.type == f"const {base_of(p.type)} *" and base_of(p.type) in EVERYTHING.structs
            and base_of(p.type) not in HANDLES and p.name != "options"),
        reversed(earlier)))[::-1] if is_count(count) else []


def is_size(function: Function, parameter: Variable) -> bool:
    return parameter.type in ("size_t", "int64_t") and not lists_before(function, parameter)


def is_created(parameter: Variable) -> bool:
    return base_of(parameter.type) in HANDLES and parameter.type.endswith("**")


def is_optional(function: Function, parameter: Variable) -> bool:
    last = function.parameters[-1]
    if parameter.name == "options":
        return function.result == "sw_status" and (parameter == last or is_created(last))
    return function.name == "sw_iota" and parameter.name in ITEMS


def pass_list(parameter: Variable) -> Passing | None:
    name, base = parameter.name, base_of(parameter.type)
    if base == "char":
        return Passing(f"type(c_ptr), intent(in) :: {name}(*)", f"c_{name}", f"character(*), intent(in) :: {name}(:)",
                       [f"type(c_ptr) :: c_{name}(size({name}))", f"type(text_pool), target :: {name}_texts"],
                       before=[f"call keep_texts({name}_texts, {name}, c_{name})"])
    if base == "sw_argument":
        return Passing(f"type(c_{base}), intent(in) :: {name}(*)", f"c_{name}",
                       f"type({base}), intent(in), target :: {name}(:)", [f"type(c_{base}) :: c_{name}(size({name}))"],
                       [f"call check_arguments(problem, {name}, c_{name})"])
    if has_two_forms(base):
        return None
    return Passing(f"type({base}), intent(in) :: {name}(*)", name, f"type({base}), intent(in) :: {name}(:)")


def pass_item(function: Function, parameter: Variable) -> Passing:
    name = parameter.name
    array = next(p for p in function.parameters if base_of(p.type) == "sw_array")
    arrays = array.name if array.type.endswith("*const *") else f"[{array.name}]"
    check = f"call check_item(problem, '{name}', {name}, {arrays}, .{str(name != 'scalar').lower()}., c_{name})"
    optional = is_optional(function, parameter)
    return Passing(f"type(c_ptr), value :: {name}", f"c_{name}",
                   f"class(*), intent(in), target{', optional' * optional} :: {name}(..)", [f"type(c_ptr) :: c_{name}"],
                   [f"c_{name} = c_null_ptr", f"if (present({name})) {check}"] if optional else [check])


def pass_items(parameter: Variable) -> Passing:
    """`count` items of `array`, which are read or written."""
    name, intent = parameter.name, "in" if parameter.type.startswith("const") else "inout"
    return Passing(f"type(c_ptr), value :: {name}", f"c_{name}", f"class(*), intent({intent}), target :: {name}(..)",
                   [f"type(c_ptr) :: c_{name}"],
                   [f"call check_items(problem, {name}, array, int(count, c_size_t), c_{name})"])


def pass_struct(function: Function, parameter: Variable) -> Passing:
    name, base = parameter.name, base_of(parameter.type)
    is_const = parameter.type.startswith("const")
    attributes = f"intent({'in' if is_const else 'out'})"
    passing = Passing(f"{c_type_of(base)}, {attributes} :: {name}", name,
                      f"type({base}), {attributes}{', optional' * is_optional(function, parameter)} :: {name}")
    given = f"if (present({name})) " * is_optional(function, parameter)
    if given or has_two_forms(base):
        passing.actual = f"c_{name}"
        passing.variables = [f"{c_type_of(base)} :: c_{name}"]
    if not has_two_forms(base):
        passing.before = [f"{given}c_{name} = {name}"] if given else []
    elif is_const:
        passing.variables.append(f"type(text_pool), target :: {name}_texts")
        passing.before = [f"{given}call convert_{base}({name}, c_{name}, {name}_texts)"]
    else:
        passing.after = [f"call convert_{base}(c_{name}, {name})"]
    return passing


def pass_parameter(function: Function, parameter: Variable, size_kind: str) -> Passing | None:
    name, c_type, base = parameter.name, parameter.type, base_of(parameter.type)
    by_value = f"{c_type_of(c_type)}, value :: {name}"
    if any(parameter in lists_before(function, count) for count in function.parameters):
        return pass_list(parameter)
    if lists := [p.name for p in lists_before(function, parameter)]:
        return Passing(by_value, f"size({lists[0]}, kind=c_size_t)", checks=[
            f"call check_sizes(problem, '{lists[0]}', size({lists[0]}), '{other}', size({other}))"
            for other in lists[1:]])
    if is_size(function, parameter):
        least = int(name in POSITIONS)
        return Passing(by_value, f"int({name}, c_{c_type})" + " - 1" * least,
                       f"integer({size_kind}), intent(in) :: {name}",
                       checks=[f"call check_least(problem, '{name}', int({name}, c_int64_t), {least})"] * (
                           c_type == "size_t" and function.result in ("sw_status", "sw_selector")))
    if c_type == "const void *" and name in ITEMS:
        return pass_item(function, parameter)
    if base == "void" and name == "items":
        return pass_items(parameter)
    if c_type == "const char *":
        return Passing(by_value, f"lasting_text({name})", f"character(*), intent(in) :: {name}") if name == "file" \
            else Passing(f"character(kind=c_char), intent(in) :: {name}(*)", f"trim({name})//c_null_char",
                         f"character(*), intent(in) :: {name}")
    if c_type == "sw_selector":
        return Passing(by_value, f"c_{name}", f"type(sw_selector), intent(in) :: {name}",
                       [f"type(c_sw_selector) :: c_{name}"], [f"call check_selector(problem, {name}, c_{name})"])
    if is_created(parameter):
        return Passing(f"type(c_ptr), intent(inout) :: {name}", f"{name}%handle", f"type({base}), intent(out) :: {name}",
                       after=[f"if (outcome == SW_OK) outcome = c_sw_array_set_index_base({name}%handle, 1)"] * (
                           base == "sw_array"))
    if base in HANDLES:
        return Passing(by_value, f"{name}%handle", f"type({base}), intent(in) :: {name}")
    if c_type == "bool":
        return Passing(by_value, f"logical({name}, c_bool)", f"logical, intent(in) :: {name}")
    if c_type == "bool *":
        return Passing(f"logical(c_bool), intent(inout) :: {name}", f"c_{name}", f"logical, intent(out) :: {name}",
                       [f"logical(c_bool) :: c_{name}"], before=[f"c_{name} = .false."], after=[f"{name} = c_{name}"])
    is_foreign = base == "void" or base.startswith("struct ")
    if (is_foreign and c_type.endswith("**")) or (c_type == f"{base} *" and base in NUMBERS):
        result = f"{c_type_of(c_type[:-1])}, intent(out) :: {name}"
        return Passing(result, name, result)
    if base in EVERYTHING.structs and c_type.count("*") == 1:
        return pass_struct(function, parameter)
    if c_type in NUMBERS or c_type in EVERYTHING.structs or is_foreign or c_type_of(c_type) == "type(c_funptr)":
        return Passing(by_value, name, f"{c_type_of(c_type)}, intent(in) :: {name}")
    return None


def result_of(function: Function) -> tuple[str, str] | None:
    """The Fortran result's type, and the statement that sets `outcome` from the C call."""
    base = base_of(function.result)
    if function.result == "const char *":
        return "character(:), allocatable", "call read_text({}, outcome)"
    if function.result == "sw_selector":
        return "type(sw_selector)", "outcome = selector_of({})"
    if base in HANDLES:
        return f"type({base})", "outcome%handle = {}"
    if function.result in NUMBERS or (function.result in EVERYTHING.structs and not has_two_forms(base)):
        return c_type_of(base).replace("logical(c_bool)", "logical"), "outcome = {}"
    return None


def is_known(function: Function) -> bool:
    if function.name.endswith("_"):
        return False
    passings = [pass_parameter(function, parameter, "") for parameter in function.parameters]
    may_fail = function.result in ("sw_status", "sw_selector")
    return bool(result_of(function)) and all(p and (may_fail or not p.checks) for p in passings)


def interface(function: Function) -> list[str]:
    # mpi_glue.c turns a Fortran communicator into a C one, and kernel.c adapts a kernel to its arguments.
    has_glue = any(base_of(parameter.type) in ("MPI_Comm", "sw_argument") for parameter in function.parameters)
    has_glue |= function.name == "sw_array_view"
    symbol = function.name.replace("sw_", "sw_fortran_") if has_glue else function.name
    passings = filter(None, (pass_parameter(function, parameter, "") for parameter in function.parameters))
    names = ", ".join(parameter.name for parameter in function.parameters)
    return block(f"function c_{function.name}({names}) bind(C, name='{symbol}') result(outcome)",
                 ["import", *(passing.interface for passing in passings), f"{c_type_of(function.result)} :: outcome"],
                 "end function")


def procedure(function: Function, name: str, kinds: dict[str, str]) -> list[str]:
    passings = {p: passing for p in function.parameters if (passing := pass_parameter(function, p, kinds.get(p.name, "")))}
    dummies = sorted((p for p in passings if passings[p].dummy), key=lambda p: is_optional(function, p))
    result_type, assignment = result_of(function) or ("", "")
    checks = [line for passing in passings.values() for line in passing.checks]
    body = [passings[p].dummy for p in dummies] + [f"{result_type} :: outcome"]
    body += [line for passing in passings.values() for line in passing.variables]
    if checks:
        refuse = "refusal" if function.result == "sw_status" else "refused_selector"
        body += ["type(fault) :: problem", *checks, "if (problem%status /= SW_OK) then",
                 f"    outcome = {refuse}('{function.name}', problem)", "    return", "end if"]
    body += [line for passing in passings.values() for line in passing.before]
    body.append(assignment.format(f"c_{function.name}({', '.join(p.actual for p in passings.values())})"))
    body += [line for passing in passings.values() for line in passing.after]
    return block(f"recursive function {name}({', '.join(p.name for p in dummies)}) result(outcome)", body,
                 "end function")


def kinds_of_sizes(function: Function) -> list[dict[str, str]]:
    """Sizes may be 32- or 64-bit integers: each by itself, or all alike where there are many."""
    names = [parameter.name for parameter in function.parameters if is_size(function, parameter)]
    kinds = ("c_int32_t", "c_int64_t")
    choices = itertools.product(kinds, repeat=len(names)) if len(names) < 4 else [(k,) * len(names) for k in kinds]
    return [dict(zip(names, choice)) for choice in choices]


def module(name: str, uses: list[str], declarations: list[str], procedures: list[str]) -> list[str]:
    head = ["use, intrinsic :: iso_c_binding", *(f"use {used}" for used in uses), "implicit none"]
    lines = block(f"module {name}", head + declarations, "contains" if procedures else "end module")
    return lines + (block("", procedures, "end module")[1:] if procedures else [])


def c_modules(name: str, api: public_api.Api, inherited: list[str]) -> list[str]:
    public, private = ["private"], []
    constants = {constant: value for constant, value in api.constants.items() if not constant.startswith(HIDDEN)}
    public += [f"integer(c_int), parameter, public :: {constant} = {value}" for constant, value in constants.items()]
    for handle in (handle for handle in HANDLES if handle in api.handles or handle in api.structs):
        public += block(f"type, bind(C), public :: {handle}", ["type(c_ptr) :: handle = c_null_ptr"], "end type")
    for struct, members in api.structs.items():
        if struct in HIDDEN:
            continue
        c_fields = [c_field(member) for member in members]
        if not has_two_forms(struct):
            public += block(f"type, bind(C), public :: {struct}", c_fields, "end type")
            continue
        private += block(f"type, bind(C) :: c_{struct}", c_fields, "end type")
        if struct not in WRAPPED_TYPES:
            public += block(f"type, public :: {struct}", [fortran_field(m) for m in members if m.name != "reserved"],
                            "end type")
    interfaces = [line for function in api.functions if is_known(function) for line in interface(function)]
    return module(f"{name}_types", inherited, public, []) + module(
        f"{name}_c", [*inherited, f"{name}_types"], private + block("interface", interfaces, "end interface"), [])


def calls_module(name: str, api: public_api.Api, inherited: list[str]) -> list[str]:
    declarations, procedures = ["private"], []
    functions = list(filter(is_known, api.functions))
    structs = {base_of(p.type) for function in functions for p in function.parameters}
    structs |= {member.type for struct in structs for member in EVERYTHING.structs.get(struct, [])}
    for struct in sorted(structs - {*WRAPPED_TYPES, *HIDDEN}):
        procedures += converter(struct) if has_two_forms(struct) else []
    for function in functions:
        forms = {f"{function.name}_{n}_": kinds for n, kinds in enumerate(kinds_of_sizes(function), 1)}
        declarations.append(f"public :: {function.name}")
        declarations += block(f"interface {function.name}", [f"module procedure {', '.join(forms)}"], "end interface")
        for specific, kinds in forms.items():
            procedures += procedure(function, specific, kinds)
    return module(f"{name}_calls", [*inherited, f"{name}_types", f"{name}_c", "starweave_support"], declarations,
                  procedures)


def main(name: str, part: str) -> None:
    is_mpi = name == "starweave_mpi"
    write = c_modules if part == "c" else calls_module
    lines = write(name, public_api.read(MPI_HEADERS if is_mpi else MAIN_HEADERS),
                  ["starweave_types", "starweave_c"] if is_mpi else [])
    print("! Written by generate.py from the C headers.")
    for line in lines:
        print(" &\n            ".join(textwrap.wrap(line, 110, break_long_words=False, break_on_hyphens=False)))


if __name__ == "__main__":
    main(*sys.argv[1].rsplit("_", 1))
