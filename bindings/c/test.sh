#!/bin/sh
# Checks that the header is current, then compiles and runs the example and the tests against both libraries.
set -eu
cd "$(dirname "$0")"
built=${CARGO_TARGET_DIR:-$PWD/../../target}/debug
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

cargo build --quiet --package wavesmith-c --package wavesmith --features wavesmith-c/cbindgen --lib --bins
"$built/header" | diff include/wavesmith.h -
c++ -Wall -Wextra -Werror -fsyntax-only -x c++ include/wavesmith.h

example=../../examples/softmax.s
"$built/wavesmith" asm $example -o "$scratch/expected"
for library in "$built/libwavesmith.a -lpthread -ldl -lm" "-L$built -lwavesmith -Wl,-rpath,$built"; do
    for program in examples/assemble tests/interface; do
        # shellcheck disable=SC2086 # The library is several words.
        cc -std=c99 -Wall -Wextra -pedantic -Werror -Iinclude $program.c $library -o "$scratch/${program#*/}"
    done
    "$scratch/assemble" < $example | cmp "$scratch/expected" -
    "$scratch/interface"
done
