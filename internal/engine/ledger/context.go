package ledger

import "context"

type contextKey struct{}

// With hands a log's ledgers to one call of rca.Analyze. They go by the context because an
// option for them would be part of that package's public interface.
func With(ctx context.Context, ledgers []*Ledger) context.Context {
	return context.WithValue(ctx, contextKey{}, ledgers)
}

// From returns the ledgers that were given to [With], or nil.
func From(ctx context.Context) []*Ledger {
	ledgers, _ := ctx.Value(contextKey{}).([]*Ledger)
	return ledgers
}
