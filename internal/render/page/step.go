package page

import (
	"strings"

	"github.com/mtcause/mtcause/internal/base/shell"
	"github.com/mtcause/mtcause/internal/base/wording"
)

// Step is the one command that a report offers next. One without a Command is not shown.
type Step struct {
	// Purpose completes "Next, to …".
	Purpose string
	Command []string
}

// Intro is the sentence before the command.
func (s Step) Intro() string { return "Next, to " + wording.Line(s.Purpose) + ":" }

// Line is the command as it is to be pasted.
func (s Step) Line() string { return shell.Line(s.Command) }

// Next adds a step. Its command is never wrapped.
func (p *Page) Next(s Step) {
	if len(s.Command) > 0 {
		p.blocks = append(p.blocks, block{kind: intro, text: s.Intro()}, block{kind: command, text: s.Line()})
	}
}

// codeBlock fences a line with more backticks than it holds in a row.
func codeBlock(line string) string {
	fence := "```"
	for strings.Contains(line, fence) {
		fence += "`"
	}
	return fence + "sh\n" + line + "\n" + fence + "\n"
}
