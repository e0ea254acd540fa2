#!/usr/bin/env bash
# Installs the build in $1 to a new prefix, and uses it from outside the checkout.
set -euo pipefail
consumer=$(dirname "$(realpath "$0")")/consumer
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cmake --install "$1" --prefix "$scratch/prefix" >/dev/null
cd "$scratch"

prefix/bin/weft sim redefine --shape 64x64x64 | grep 'check *passed'

cmake -S "$consumer" -B consumer -DCMAKE_PREFIX_PATH="$scratch/prefix" >/dev/null
cmake --build consumer >/dev/null
consumer/consumer

PKG_CONFIG_PATH=$(dirname "$(find "$scratch/prefix" -name weft.pc)")
export PKG_CONFIG_PATH
read -ra flags < <(pkg-config --cflags --libs weft)
c++ -std=c++17 "$consumer/main.cpp" "${flags[@]}" -o by-pkg-config
LD_LIBRARY_PATH=$(pkg-config --variable=libdir weft) ./by-pkg-config
