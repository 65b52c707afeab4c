#!/usr/bin/env bash
# Builds the core with AddressSanitizer and UBSan, then runs the property tests or the fuzzers on it.
# usage: sanitize.sh PYTHON [fuzz SECONDS]        On Linux; the tests need GCC, and fuzzing Clang.
# The fuzzers start from a new seed each time, unless FUZZ_SEED names one.
set -euo pipefail
python=$(realpath --no-symlinks "$1")
cd "$(dirname "$0")/../.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir "$work/source"
tar c --exclude='*.so' --exclude='*.egg-info' src setup.py pyproject.toml README.md LICENSE | tar x -C "$work/source"
sanitizers="-fsanitize=address,undefined -fno-sanitize-recover=all"
# CPython itself is not instrumented: it needs the runtime preloaded, and keeps memory at exit.
if [ "${2:-}" = fuzz ]; then
  # atheris ships one runtime for ASan and libFuzzer, so undefined behaviour traps instead.
  sanitizers="-fsanitize=address,undefined,fuzzer-no-link -fsanitize-trap=undefined"
  sanitizers+=" -fno-sanitize=pointer-overflow"  # Cython's calls with no arguments add 0 to NULL
  export CC=clang LDSHARED="clang -shared"
  runtime=$("$python" -c 'import atheris; print(atheris.path())')/asan_with_fuzzer.so
else
  export LDFLAGS="$sanitizers"
  runtime="$(gcc -print-file-name=libasan.so) $(gcc -print-file-name=libstdc++.so)"
fi
PARBLEU_CFLAGS="-O1 -g -fno-wrapv $sanitizers" \
  "$python" -m pip install --quiet --no-deps --target "$work/site" "$work/source"

run() {
  PYTHONPATH="$work/site" LD_PRELOAD="$runtime" PYTHONMALLOC=malloc ASAN_OPTIONS=detect_leaks=0 "$python" "$@"
}
built=$(run -c 'import parbleu.core.scanner as module; print(module.__file__)') ||
  { echo "The instrumented core stopped on import, with status $?" >&2; exit 1; }
grep -q __asan_report "$built" || { echo "$built is not instrumented" >&2; exit 1; }

if [ "${2:-}" = fuzz ]; then
  for target in tokenizers signatures control_tokens captions blocks paths; do
    run tests/hardening/fuzz.py "$target" -max_total_time="$3" -seed="${FUZZ_SEED:-0}" -artifact_prefix="${TMPDIR:-/tmp}/" -verbosity=0 -print_final_stats=1
  done
else
  run -m pytest -q --capture=sys tests/core tests/test_bleu.py tests/test_inputs.py tests/test_scale.py \
    tests/test_means.py tests/test_unclean_text.py tests/readers/test_bulk.py tests/readers/test_text.py -k "not tensors"
fi
