#!/usr/bin/env bash
# The calls that keep an address do not compile with an argument that the compiler would pass as a temporary.
set -euo pipefail

compiles() {
    cat >call.f90 <<END
subroutine probe(runner, graph, array, x)
    use starweave
    type(sw_runner) :: runner
    type(sw_graph) :: graph
    type(sw_array) :: array
    real, target :: x(4)
    associate (result => $1)
    end associate
end subroutine
END
    $FC -I"$SW_BUILD" -c call.f90
}

refuses() {
    if compiles "$1" 2>/dev/null; then
        echo "$1 compiles"
        exit 1
    fi
}

compiles 'sw_value_at(x(2:3))'
refuses 'sw_value_at(x([1, 3]))'
for form in 'sw_array_wrap(runner, @, array)' 'sw_graph_parameter(graph, @)'; do
    compiles "${form/@/x(2:3)}"
    for temporary in '2*x' '(x)' 'x([1, 3])' '[1., 2.]'; do
        refuses "${form/@/"$temporary"}"
    done
done
