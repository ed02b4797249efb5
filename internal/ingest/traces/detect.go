package traces

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// An export is a way in which some tool writes traces as JSON.
type export struct {
	name string
	// signs match JSON pointers. A document is of this export if it has one for each sign.
	signs []*regexp.Regexp
	// read reads one document. It is nil for an export that is refused, whose name says what to do.
	read func(*Reader)
}

var jaeger = &export{"Jaeger JSON", signs(`^(/data)?(/\d+)?/(spans/\d+/spanID|processes/[^/]+/serviceName)$`), (*Reader).readJaeger}

// The signs are specific, since a table of results may well have a column "traceId".
var exports = []*export{
	{"OTLP JSON", signs(`^(/\d+)?(/result|/trace|/data)?/(resource(Spans|_spans|Metrics|Logs)|` +
		`batches/\d+/(resource/attributes|(scope|instrumentationLibrary)Spans))$`), (*Reader).readOTLP},
	jaeger,
	{"Zipkin JSON", signs(`^(/\d+){0,2}/traceId$`, `^(/\d+){0,2}/localEndpoint$`), (*Reader).readZipkin},
	{"Zipkin's old v1 JSON; export the traces from /api/v2/traces",
		signs(`^(/\d+){0,2}/traceId$`, `^(/\d+){0,2}/(binaryAnnotations|annotations/\d+/endpoint)$`), nil},
	{"a search result of Tempo, which lists traces without all their spans; save each from /api/traces/ID into a folder, and name that",
		signs(`^/traces$`, `^/(traces/\d+/rootServiceName|metrics/(inspected|completed|total)\w+)$`), nil},
}

// noJaegerTraces matches Jaeger's answer to a search that found nothing, which has no sign.
var noJaegerTraces = regexp.MustCompile(`^\s*\{\s*"data"\s*:\s*(\[\s*\]|null)\s*(\}\s*$|,\s*"total")`)

func signs(patterns ...string) (compiled []*regexp.Regexp) {
	for _, pattern := range patterns {
		compiled = append(compiled, regexp.MustCompile(pattern))
	}
	return compiled
}

// Detect reports whether a text starts with traces in any of the exports.
func Detect(head []byte) bool { return exportOf(head) != nil }

// exportOf tells the export by the first keys of the first document, or returns nil.
func exportOf(head []byte) *export {
	if noJaegerTraces.Match(head) {
		return jaeger
	}
	// Enough to get past the attributes of a resource or a span, in whatever order keys come.
	const mostTokens = 2000
	seen := map[*regexp.Regexp]bool{}
	decoder := jsontext.NewDecoder(bytes.NewReader(head), lenient...)
	for range mostTokens {
		if _, err := decoder.ReadToken(); err != nil || decoder.StackDepth() == 0 {
			break
		}
		const deepest = 5 // of the signs
		if decoder.StackDepth() > deepest {
			continue
		}
		pointer := string(decoder.StackPointer())
		for _, e := range exports {
			for _, sign := range e.signs {
				seen[sign] = seen[sign] || sign.MatchString(pointer)
			}
			if !slices.ContainsFunc(e.signs, func(sign *regexp.Regexp) bool { return !seen[sign] }) {
				return e
			}
		}
	}
	return nil
}

// word completes the message about a value that does not belong in this export.
func (e *export) word(err error) error {
	if bad, ok := errors.AsType[*badValue](err); ok {
		return fmt.Errorf("not %s (%w); mend it, or use --skip-bad-lines", e.name, bad)
	}
	return err
}
