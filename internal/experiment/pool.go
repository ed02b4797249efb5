package experiment

import "sync"

// A pool holds what a job needs for one execution and the next can use again: a worker,
// or a scratch copy. It grows to the number of jobs.
type pool[T any] struct {
	mutex sync.Mutex
	idle  []*T
}

// take returns an idle one, or nil.
func (p *pool[T]) take() *T {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	last := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return last
}

func (p *pool[T]) put(x *T) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.idle = append(p.idle, x)
}
