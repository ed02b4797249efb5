package logs

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// formulaError matches what a spreadsheet saves for a formula that failed: #DIV/0! and
// #NAME? in any of Excel's languages, the errors with no such ending, LibreOffice's
// Err:502, and the #### of a column that is too narrow.
var formulaError = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(#[¡¿]?\p{Lu}[\p{Lu}/0_.]+[!?]|#(N/D|NV|N/B|Н/Д|GETTING_DATA)|#{4,}|Err:\d{3})$`)
})

// blankError returns the text of a missing value in place of a formula's error, with a
// warning. Among verdicts the error stays, since the user may give it a meaning.
func (s *sheet) blankError(c *sheetColumn, text string) string {
	value := strings.TrimSpace(text)
	if !strings.HasPrefix(value, "#") && !strings.HasPrefix(value, "Err:") ||
		c.field == nil || c.field.ignored || c.holdsVerdicts() && !c.degree || !formulaError().MatchString(value) {
		return text
	}
	if !c.erred {
		c.erred = true
		s.b.Warn("formula-error", fmt.Sprintf("%s:%d: %s holds the spreadsheet error %s; such cells are read as not logged",
			s.b.at.file, s.b.scratch.line, quote(c.field.name), quote(value)))
	}
	return "NA"
}
