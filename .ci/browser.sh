#!/bin/sh
# Installs Chromium for the browser tests, and checks the report's JavaScript.
set -eu
cd "$(dirname "$0")/.."

if ! command -v chromium >/dev/null; then
	sudo=
	[ "$(id -u)" = 0 ] || sudo=sudo
	$sudo apt-get update -qq
	$sudo apt-get install -y -qq --no-install-recommends chromium fonts-liberation
fi

tools=$(mktemp -d)
trap 'rm -rf "$tools"' EXIT
cp internal/render/report/web/report.js "$tools"
cd "$tools"
npm install --prefix . --silent --no-audit --no-fund eslint@10.17.0 @eslint/js@10.0.1 typescript@7.1.2
cat >eslint.config.mjs <<'END'
import js from "@eslint/js";
export default [js.configs.recommended, { languageOptions: { globals: { document: "readonly", window: "readonly", SVGElement: "readonly" } } }];
END
npx eslint --max-warnings 0 report.js
npx tsc --allowJs --checkJs --noEmit --strict --target es2022 --moduleDetection force report.js
