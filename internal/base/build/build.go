// Package build says which source a binary was made from.
package build

import (
	"cmp"
	"runtime/debug"

	"golang.org/x/mod/module"
)

// Build is what `mtcause version --format json` prints.
type Build struct {
	Release string `json:"release"`
	// Commit is empty if the build recorded none, as in `go run` or a download of a tag.
	Commit string `json:"commit"`
	// Modified says that the checkout had changes beside the commit.
	Modified bool `json:"modified"`
}

// Of reads what Go recorded, which may be nil.
func Of(info *debug.BuildInfo) Build {
	info = cmp.Or(info, &debug.BuildInfo{})
	settings := map[string]string{}
	for _, s := range info.Settings {
		settings[s.Key] = s.Value
	}
	// `go install …@main` has no checkout, but its version ends with the commit.
	inVersion, _ := module.PseudoVersionRev(info.Main.Version)
	return Build{
		Release:  cmp.Or(info.Main.Version, "(devel)"),
		Commit:   cmp.Or(settings["vcs.revision"], inVersion),
		Modified: settings["vcs.modified"] == "true",
	}
}

// String gives "v1.2.0, commit 8e84b7b0…, with local changes".
func (b Build) String() string {
	text := b.Release + ", commit " + cmp.Or(b.Commit, "not recorded")
	if b.Modified {
		text += ", with local changes"
	}
	return text
}
