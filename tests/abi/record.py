"""Prints a C program that prints the ABI record of the given library. `make update-abi` runs both.

Usage: record.py starweave|starweave-mpi
"""

from __future__ import annotations

import sys
from collections.abc import Iterator

import public_api


def signature(function: public_api.Function) -> str:
    return f"{function.result}({', '.join(parameter.type for parameter in function.parameters) or 'void'})"


def facts(api: public_api.Api) -> Iterator[tuple[str, ...]]:
    """A printf format for each line, with the C expressions that fill it in."""
    for name in api.constants:
        yield f"CONSTANT({name}, %lld)", f"(long long){name}"
    for name in [*api.enums, *api.structs]:
        yield f"LAYOUT({name}, %zu, %zu)", f"sizeof({name})", f"_Alignof({name})"
        # Later releases take their new fields out of `reserved`.
        for member in (member for member in api.structs.get(name, []) if member.name != "reserved"):
            extent = f"[{api.constants.get(member.extent, member.extent)}]" if member.extent else ""
            yield f"FIELD({name}, {member.name}, %zu, {member.type}{extent})", f"offsetof({name}, {member.name})"
    for function in api.function_types.values():
        yield (f"FUNCTION_TYPE({function.name}, {signature(function)})",)
    for function in api.functions:
        yield (f"FUNCTION({function.name}, {signature(function)})",)


def main(library: str) -> None:
    headers = [path for path in public_api.headers() if (path.name == "mpi.h") == (library == "starweave-mpi")]
    print("#include <stdio.h>", "#include <starweave.h>", sep="\n")
    includes = [f"#include <starweave/{path.name}>" for path in headers]
    print(*includes, "int main(void) {", sep="\n")
    for line in [f"/* What programs linked with lib{library} rely on. Written by `make update-abi`. */", *includes]:
        print(f'puts("{line}");')
    for text, *values in facts(public_api.read(headers)):
        print(f'printf("{text}\\n"', *values, sep=", ", end=");\n")
    print("}")


if __name__ == "__main__":
    main(sys.argv[1])
