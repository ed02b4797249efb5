package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

// A commandRow times a command whose cost lies in its search, and not in reading.
type commandRow struct {
	name, title string
	// The command is args and then, if write is not nil, the file that it writes.
	args  []string
	file  string
	write func(w *bufio.Writer, rng *rand.Rand)
	// want is a part of the right answer's JSON.
	want string
	// base names the row that is a tenth as large.
	base string
}

var commandRows = []commandRow{
	{name: "smooth", title: "5,000 cases whose risk rises with ten numeric factors", args: []string{"analyze"},
		file: "smooth.jsonl", write: smoothLog(5000), want: `"rank":1,"component":"stage0"`},
	{name: "smooth-10", title: "50,000 such cases", args: []string{"analyze"},
		file: "smooth-10.jsonl", write: smoothLog(50_000), want: `"rank":1,"component":"stage0"`, base: "smooth"},
	{name: "executions", title: "`explain --executions` on 20,000 pairs of 10,000", args: []string{"explain", "--executions"},
		file: "executions.jsonl", write: pairLog(10_000), want: `"rank":1,"execution":"wrong`},
	{name: "executions-10", title: "ten times as many", args: []string{"explain", "--executions"},
		file: "executions-10.jsonl", write: pairLog(100_000), want: `"rank":1,"execution":"wrong`, base: "executions"},
	{name: "cover", title: "`plan` for all pairs of 500 switches", args: []string{"plan", "--vary", switches(500)},
		want: `499000`},
	{name: "flow", title: "`plan --flow` on 400 nodes with no loop", args: []string{"plan", "--flow"},
		file: "flow.dot", write: ladder(400), want: `"p_min"`},
}

// smoothLog has ten switches, of which the first adds to the log-odds as every factor does.
func smoothLog(cases int) func(*bufio.Writer, *rand.Rand) {
	return func(w *bufio.Writer, rng *rand.Rand) {
		for range cases {
			var factors, components []string
			logOdds := -2.0
			for i := range 10 {
				x := rng.NormFloat64()
				on := rng.IntN(2) == 1
				logOdds += 0.6 * x
				if on && i == 0 {
					logOdds += 1.5
				}
				factors = append(factors, fmt.Sprintf(`"load%d":%.3f`, i, x))
				components = append(components, fmt.Sprintf(`"stage%d":%t`, i, on))
			}
			held := rng.Float64() < 1/(1+math.Exp(logOdds))
			fmt.Fprintf(w, `{"factors":{%s},"components":{%s},"invariants":{"R":%t}}`+"\n", strings.Join(factors, ","), strings.Join(components, ","), held)
		}
	}
}

// pairLog compares each execution with about four others. One in 200 is wrong, and most
// violations have no cause, which is the hard case.
func pairLog(executions int) func(*bufio.Writer, *rand.Rand) {
	return func(w *bufio.Writer, rng *rand.Rand) {
		for range 2 * executions {
			risk := 0.3
			var ids [2]string
			for i := range ids {
				e := rng.IntN(executions)
				ids[i] = fmt.Sprint("right", e)
				if e%200 == 0 {
					ids[i] = fmt.Sprint("wrong", e)
					risk = 1.0
				}
			}
			fmt.Fprintf(w, `{"executions":[%q,%q],"invariants":{"R":%t}}`+"\n", ids[0], ids[1], rng.Float64() > risk)
		}
	}
}

func switches(n int) string {
	var names []string
	for i := range n {
		names = append(names, shortName(i))
	}
	return strings.Join(names, ",")
}

// ladder is a chain of steps, each of which may also skip up to four.
func ladder(nodes int) func(*bufio.Writer, *rand.Rand) {
	return func(w *bufio.Writer, rng *rand.Rand) {
		put(w, "strict digraph {\n")
		for from := range nodes - 1 {
			fmt.Fprintf(w, "step%d -> step%d\n", from, from+1)
			if to := from + 2 + rng.IntN(4); to < nodes {
				fmt.Fprintf(w, "step%d -> step%d\n", from, to)
			}
		}
		put(w, "}\n")
	}
}

func (b *bench) runCommand(r commandRow) error {
	args := slices.Clone(r.args)
	var size int64
	if r.write != nil {
		path, written, err := b.fileOf(r.file, func(to io.Writer) error {
			w := bufio.NewWriter(to)
			r.write(w, rand.New(rand.NewPCG(1, 1)))
			return w.Flush()
		})
		if err != nil {
			return err
		}
		args = append(args, path)
		size = written
	}
	args = append(args, "--format", "json")

	all := []*contender{{peerTarget: peerTarget{name: "mtcause"}, argv: append([]string{b.mtcause}, args...)}}
	if b.earlier != "" && r.base == "" {
		all = append(all, &contender{peerTarget: peerTarget{name: "9a7c824", timeFactor: 0.2}, argv: append([]string{b.earlier}, args...)})
	}
	return b.measure(&row{name: r.name, title: r.title, base: r.base, timeFactor: 12}, size, all, func(output []byte) error {
		if !bytes.Contains(bytes.Join(bytes.Fields(output), nil), []byte(r.want)) {
			return fmt.Errorf("the answer lacks %s", r.want)
		}
		return nil
	})
}
