package runs

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/mtcause/mtcause/internal/experiment"
)

// Ended says how a plain command did.
func Ended(e experiment.Exit) string {
	if e.Code < 0 {
		return "was killed by a signal or the time limit"
	}
	return fmt.Sprint("exited with ", e.Code)
}

// colour matches the escapes with which a program styles its output.
var colour = regexp.MustCompile("\x1b\\[[0-9;]*[mK]")

// Lines splits a program's output, or a patch, into lines that keep their indent.
func Lines(text string) (lines []string) {
	for line := range strings.Lines(colour.ReplaceAllString(text, "")) {
		lines = append(lines, strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "))
	}
	return lines
}
