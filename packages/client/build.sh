#!/usr/bin/env bash
# Builds dist/, for `import` and for `require`. npm runs it when it packs this folder or the repository.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
root=../..
[ -x "$root/node_modules/.bin/tsc" ] || source "$root/scripts/setup.sh"
rm -rf dist
"$root/node_modules/.bin/tsc" -p tsconfig.build.json
"$root/node_modules/.bin/tsc" -p tsconfig.build.json --outDir dist/cjs \
  --module commonjs --moduleResolution bundler --verbatimModuleSyntax false
echo '{ "type": "commonjs", "sideEffects": false }' >dist/cjs/package.json
