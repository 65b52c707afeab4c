#!/usr/bin/env bash
# Installs the wheel, the sdist and the git URL of HEAD, with no extras, and uses each elsewhere.
# usage: packaging.sh PYTHON...
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
git clone --quiet "$root" clone
cp -r clone/examples .

# The pages need their templates, scripts and messages, which are not Python and are easily left out.
carries_pages='
import sys, parbleu
from pathlib import Path
source, installed = Path(sys.argv[1]), Path(parbleu.__file__).parent
files = [path for folder in ("report", "web") for path in (source / folder).rglob("*.*")]
missing = [path for path in files if not (installed / path.relative_to(source)).exists()]
assert files and not missing, missing
'

for python in "$@"; do
  rm -rf builder dist
  "$python" -m venv builder
  builder/bin/pip install --quiet build
  builder/bin/python -m build --outdir dist clone >build.log 2>&1 || { cat build.log; exit 1; }
  for source in dist/*.whl dist/*.tar.gz "git+file://$work/clone"; do
    rm -rf env
    "$python" -m venv env
    env/bin/pip install --quiet --no-cache-dir "$source"
    scores=$(env/bin/parbleu score examples/reference.txt -i examples/systems/fluent.txt -m bleu chrf ter -b)
    [ "$(echo $scores)" = "55.56 76.07 29.55" ]  # as sacreBLEU 2.6 gives them
    env/bin/parbleu compare examples/reference.txt -i examples/systems/*.txt --html report.html >/dev/null
    env/bin/parbleu explain "a b" -r "a c" -f html >/dev/null
    env/bin/python -c "$carries_pages" "$work/clone/src/parbleu"
    echo "ok: $(env/bin/python --version), ${source##*/}"
  done
done
