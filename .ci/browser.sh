#!/bin/sh
# Installs Chromium for the browser tests, and checks the report's JavaScript and CSS.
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
cp -R internal/render/report/web/script internal/render/report/web/style "$tools"
cd "$tools"
npm install --prefix . --silent --no-audit --no-fund eslint@10.17.0 @eslint/js@10.0.1 typescript@7.1.2 \
	stylelint@16.26.1 stylelint-config-recommended@17.0.0
cat >eslint.config.mjs <<'END'
import js from "@eslint/js";
export default [js.configs.recommended, { languageOptions: { globals: { document: "readonly", window: "readonly", URLSearchParams: "readonly" } } }];
END
npx eslint --max-warnings 0 script
npx tsc --allowJs --checkJs --noEmit --strict --target es2022 --module es2022 script/*.js
# The style sheets are arranged by job, and not by the weight of their selectors.
echo '{"extends": "stylelint-config-recommended", "rules": {"no-descending-specificity": null}}' >.stylelintrc.json
npx stylelint 'style/*.css'
