"""Reads the declarations in Starweave's public headers, for the Fortran bindings and the ABI record."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Variable:
    """A parameter or a field. `type` is spelt as in "const char *const *"; `extent` is an array's."""

    type: str
    name: str
    extent: str = ""


@dataclass(frozen=True)
class Function:
    name: str
    result: str
    parameters: list[Variable]
    comment: str = ""


@dataclass
class Api:
    constants: dict[str, int] = field(default_factory=dict)
    enums: list[str] = field(default_factory=list)
    handles: list[str] = field(default_factory=list)
    structs: dict[str, list[Variable]] = field(default_factory=dict)
    function_types: dict[str, Function] = field(default_factory=dict)
    functions: list[Function] = field(default_factory=list)


def headers() -> list[Path]:
    return sorted(
        (path for part in ("codelets", "lib") for path in SOURCE.glob(f"{part}/include/starweave/*.h")),
        key=lambda path: path.name,
    )


def _tidy(c_type: str) -> str:
    return re.sub(r"\s+", " ", c_type).strip()


def _variable(text: str) -> Variable:
    if pointer := re.fullmatch(r"(.*?)\(\*(\w+)\)(\(.*\))", _tidy(text)):
        return Variable(f"{pointer[1]}(*){pointer[3]}", pointer[2])
    plain = re.fullmatch(r"(.*?)(\w+)(?:\[(\w+)\])?", _tidy(text))
    if not plain:
        raise ValueError(f"cannot read the declaration {text!r}")
    return Variable(plain[1].strip(), plain[2], plain[3] or "")


def _parameters(text: str) -> list[Variable]:
    if text.strip() == "void":
        return []
    parts = re.findall(r"(?:[^,(]|\([^)]*\))+", text)
    return [Variable("...", "") if part.strip() == "..." else _variable(part) for part in parts]


def _without_comments(text: str) -> str:
    return re.sub(r"/\*.*?\*/|//[^\n]*", "", text, flags=re.S)


def _read_enumerators(api: Api, body: str) -> None:
    value = -1
    for entry in filter(str.strip, body.split(",")):
        name, _, given = (part.strip() for part in entry.partition("="))
        if shift := re.fullmatch(r"(\d+) << (\d+)", given):
            value = int(shift[1]) << int(shift[2])
        elif given:
            value = api.constants[given] if given in api.constants else int(given, 0)
        else:
            value += 1
        api.constants[name] = value


def _read_header(api: Api, text: str) -> None:
    code = _without_comments(text)
    for name, value in re.findall(r"^#define (SW_\w*[^_\W]) \(?(-?\d+)\)?\s*$", code, flags=re.M):
        api.constants[name] = int(value)
    for name, body in re.findall(r"^(?:typedef )?enum (\w*) ?\{(\s*SW_.*?)\}", code, flags=re.M | re.S):
        api.enums += [name] if name else []
        _read_enumerators(api, body)
    api.handles += re.findall(r"^typedef struct (\w+) \1;", code, flags=re.M)
    for name, body in re.findall(r"^typedef struct (\w+) \{(.*?)\} \1;", code, flags=re.M | re.S):
        api.structs[name] = [_variable(member) for member in body.split(";") if member.strip()]
    for result, name, parameters in re.findall(r"^typedef ([\w *]*?)(\w+)\(([^;]*)\);", code, flags=re.M):
        api.function_types[name] = Function(name, _tidy(result), _parameters(parameters))
    declaration = r"(?:^/\*\*((?:(?!\*/).)*)\*/\n)?^(?:extern )?SW_API ([\w\s*]*?)(\w+)\(([^;]*?)\)(?:\s+__THROW[^;]*)?;"
    for comment, result, name, parameters in re.findall(declaration, text, flags=re.M | re.S):
        words = _tidy(re.sub(r"^ \*", "", comment, flags=re.M))
        api.functions.append(Function(name, _tidy(result), _parameters(_without_comments(parameters)), words))


def read(paths: list[Path]) -> Api:
    api = Api()
    for path in paths:
        _read_header(api, path.read_text(encoding="utf-8"))
    return api
