package check

import (
	"cmp"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mtcause/mtcause/internal/ask/discrete"
	"github.com/mtcause/mtcause/logs"
)

// These limits were chosen by hand.
const (
	// A tested variable is cut into testedBins if numeric, and otherwise keeps
	// its commonest states, with the rest as one.
	testedBins   = 4
	testedStates = 32
	// leastBins is the coarsest cut of a numeric variable that is given.
	leastBins = 12
	// cachedCodes bounds the memory that keeps codings between tests.
	cachedCodes = 1 << 26
)

// tester tests independences on one log.
type tester struct {
	t *logs.Table
	// inputs codes the source inputs, with 0 for none, if some are reused.
	inputs *discrete.Coding
	cache  map[codingKey]discrete.Coding
	varies map[string]bool
	// work counts the cells of the log that have been read.
	work int
}

type codingKey struct {
	name string
	most int
}

func newTester(t *logs.Table) *tester {
	s := &tester{t: t, cache: map[codingKey]discrete.Coding{}, varies: map[string]bool{}}
	inputs := discrete.Coding{Codes: make([]int32, t.Rows()), Size: len(t.Inputs()) + 1}
	for row := range inputs.Codes {
		inputs.Codes[row] = int32(t.Input(row) + 1)
	}
	if slices.ContainsFunc(inputs.Cases(t)[1:], func(n float64) bool { return n > 1 }) {
		s.inputs = &inputs
	}
	return s
}

// coding returns a column in at most so many states. It must not be changed.
func (s *tester) coding(name string, most int) discrete.Coding {
	s.work += s.t.Rows()
	column := s.t.Column(name)
	key := codingKey{name, min(most, len(column.States()))}
	c, ok := s.cache[key]
	if ok {
		return c
	}
	c = discrete.Of(s.t, column)
	if column.Numeric() {
		c.Bin(s.t, most)
	} else if c.Size > most {
		into := make([]int32, c.Size)
		for rank, state := range ranked(c.Cases(s.t)) {
			into[state] = int32(min(rank, most-1))
		}
		c.Merge(into)
	}
	if len(s.cache)*s.t.Rows() > cachedCodes {
		clear(s.cache)
	}
	s.cache[key] = c
	return c
}

// ranked lists the indices of values, largest first.
func ranked(values []float64) []int {
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(values[b], values[a]) })
	return order
}

// tested returns the coding of one of the two variables of a test.
func (s *tester) tested(name string) discrete.Coding {
	if s.t.Column(name).Numeric() {
		return s.coding(name, testedBins)
	}
	return s.coding(name, testedStates)
}

// stratify codes each combination of the given variables' states. A number with
// many values is cut finely enough that what varies within a bin is lost in the
// noise; those codings are returned too.
func (s *tester) stratify(given []string) (strata discrete.Coding, binned []discrete.Coding) {
	numbers := 0.0
	for _, name := range given {
		if c := s.t.Column(name); c.Numeric() && len(c.States()) > leastBins {
			numbers++
		}
	}
	// Each number gets 2√cases bins, or fewer if together they would leave a stratum
	// under two cases on average.
	cases := float64(s.t.Cases())
	finest := max(leastBins, int(min(2*math.Sqrt(cases), math.Pow(cases/2, 1/max(1, numbers)))))
	strata = discrete.Coding{Codes: make([]int32, s.t.Rows()), Size: 1}
	for _, name := range given {
		if c := s.t.Column(name); c.Numeric() && len(c.States()) > finest {
			binned = append(binned, s.coding(name, finest))
			refine(&strata, binned[len(binned)-1])
		} else {
			refine(&strata, s.coding(name, math.MaxInt))
		}
	}
	return strata, binned
}

// refine splits strata by another coding. The numbers follow the order of the
// states, not of the rows, and unused ones are dropped when there are many.
func refine(strata *discrete.Coding, by discrete.Coding) {
	key := func(row int) int64 {
		if strata.Codes[row] < 0 || by.Codes[row] < 0 {
			return logs.NotLogged
		}
		return int64(strata.Codes[row])*int64(by.Size) + int64(by.Codes[row])
	}
	if size := int64(strata.Size) * int64(by.Size); size <= 4*int64(len(by.Codes)) {
		for row := range strata.Codes {
			strata.Codes[row] = int32(key(row))
		}
		strata.Size = int(size)
		return
	}
	// NotLogged sorts first, so subtracting 1 from a key's rank gives it back.
	used := []int64{logs.NotLogged}
	for row := range strata.Codes {
		used = append(used, key(row))
	}
	slices.Sort(used)
	used = slices.Compact(used)
	for row := range strata.Codes {
		i, _ := slices.BinarySearch(used, key(row))
		strata.Codes[row] = int32(i - 1)
	}
	strata.Size = len(used) - 1
}

// variesWithinInputs reports whether two cases of one input differ in a variable.
func (s *tester) variesWithinInputs(name string) bool {
	varies, known := s.varies[name]
	if known {
		return varies
	}
	seen := make([]int32, s.inputs.Size) // 1 + the latest state of each input, or 0
	for row, code := range s.tested(name).Codes {
		if input := s.inputs.Codes[row]; input > 0 && code >= 0 {
			differs := seen[input] != 0 && seen[input] != code+1
			varies = varies || differs
			seen[input] = code + 1
		}
	}
	s.varies[name] = varies
	return varies
}

// onePerInput picks one usable case of each input at random, with a fixed seed
// and whatever the order of the rows. It returns the cases that each row keeps.
func (s *tester) onePerInput(strata, x, y discrete.Coding) []float64 {
	s.work += 10 * s.t.Rows()
	kept := make([]float64, s.t.Rows())
	rng := rand.New(rand.NewPCG(1, 1))
	for input, rows := range group(*s.inputs, strata, x, y) {
		slices.SortFunc(rows, func(a, b int32) int {
			return int(cmp.Or(strata.Codes[a]-strata.Codes[b], x.Codes[a]-x.Codes[b], y.Codes[a]-y.Codes[b]))
		})
		cases := int64(0)
		for _, row := range rows {
			cases += s.t.Count(int(row))
		}
		pick := int64(rng.Float64() * float64(cases))
		for _, row := range rows {
			count := s.t.Count(int(row))
			if input == 0 { // cases that name no input are all kept
				kept[row] = float64(count)
				continue
			}
			pick -= count
			if pick < 0 {
				kept[row] = 1
				break
			}
		}
	}
	return kept
}

// group yields each state of by with its rows, less those not logged in others.
// It is a counting sort: O(rows + states).
func group(by discrete.Coding, others ...discrete.Coding) iter.Seq2[int, []int32] {
	starts := make([]int32, by.Size+1)
	for _, code := range by.Codes {
		starts[code+1]++
	}
	starts[0] = 0 // it counted the rows that are not logged
	for i := range by.Size {
		starts[i+1] += starts[i]
	}
	next := slices.Clone(starts)
	sorted := make([]int32, starts[by.Size])
rows:
	for row, code := range by.Codes {
		for _, c := range others {
			if c.Codes[row] < 0 {
				continue rows
			}
		}
		if code >= 0 {
			sorted[next[code]] = int32(row)
			next[code]++
		}
	}
	return func(yield func(int, []int32) bool) {
		for state := range by.Size {
			if next[state] > starts[state] && !yield(state, sorted[starts[state]:next[state]]) {
				return
			}
		}
	}
}
