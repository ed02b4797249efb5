package logs

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mtcause/mtcause/internal/base/vocabulary"
)

// Plans and experiments ask package vocabulary what a log will make of their
// states. The reader itself is the oracle for its answers.
func TestVocabularyPredictsTheStatesOfALog(t *testing.T) {
	pool := strings.Split("off|OFF| no |on|True|1|1.0|1e0|1e0.0|0|-0|2|2.0|3.10|3.1|007|1e-3|0.001|1e+21|1E+21|"+
		"fail|timeout|skipped|Fast|fast|ｆａｓｔ|a+b|| |\xff|"+strings.Repeat("x", vocabulary.MaxText+1), "|")
	rng := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		values := make([]string, 1+rng.IntN(5))
		for i := range values {
			values[i] = pool[rng.IntN(len(pool))]
		}
		for role, predict := range map[Role]func([]string) ([]string, error){
			Component: vocabulary.ComponentStates,
			Factor:    vocabulary.FactorStates,
		} {
			want, wantErr := statesInLog(role, values)
			got, err := predict(values)
			sameErr := err == wantErr || err != nil && wantErr != nil && err.Error() == wantErr.Error()
			if !slices.Equal(got, want) || !sameErr {
				t.Fatalf("%s %.20q: got %q, %v; want %q, %v", role, values, got, err, want, wantErr)
			}
		}
	}
}

func statesInLog(role Role, values []string) ([]string, error) {
	b := NewBuilder(Options{})
	for _, value := range values {
		c := Case{Factors: map[string]Value{"x": Text(value)}}
		if role == Component {
			c = Case{Components: map[string]string{"x": value}}
		}
		if err := b.Add(c); err != nil {
			return nil, err
		}
	}
	table, err := b.Table()
	if err != nil {
		return nil, err
	}
	column := table.Column("x")
	states := make([]string, len(values))
	for row := range states {
		if code := column.State(row); code != NotLogged {
			states[row] = column.States()[code]
		}
	}
	return states, nil
}
