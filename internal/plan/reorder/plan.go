package reorder

import (
	"cmp"

	"github.com/mtcause/mtcause/internal/plan"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// Request says how to order a log's cases, and how many to keep.
type Request struct {
	// Order is one of Orders. Analyse is called only if it needs the model.
	Order   string
	Analyse func() (*rca.Result, error)
	// Cases is the most cases to keep, or 0 for all.
	Cases int
	// Space, if not nil, holds the only states that a case may set.
	Space *plan.Space
}

// Plan returns the first cases of a log in an order. A component that failed is asked to run.
func Plan(t *logs.Table, req Request) (*plan.Plan, error) {
	names := t.Names(logs.Factor, logs.Component)
	n := min(cmp.Or(req.Cases, t.Rows()), t.Rows())
	if err := plan.CheckSize(n, len(names)); err != nil {
		return nil, err
	}
	places, err := Order(t, req.Order, req.Analyse)
	if err != nil {
		return nil, err
	}
	p := plan.New()
	for _, place := range places[:n] {
		c := plan.NewCase(place.reason(place.Score))
		c.ID = t.CaseID(place.Row)
		p.Cases = append(p.Cases, c)
	}
	for _, name := range names {
		column := t.Column(name)
		asked := plan.Asked(column, req.Space)
		for i, place := range places[:n] {
			if state := column.State(place.Row); state != logs.NotLogged && asked[state] != "" {
				p.Cases[i].Set(name, asked[state], column.Role() == logs.Factor)
			}
		}
	}
	return p, nil
}
