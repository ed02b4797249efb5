package suite

import (
	"github.com/mtcause/mtcause/internal/ingest/testreport"
)

// A job is one run of the suite under one configuration of a matrix.
type job struct {
	name string
	// content is the same for jobs with the same states and start, which may be copies.
	content string
}

// jobOf returns the job of that name, which it adds if it is new. It is nil for no name.
func (r *Reader) jobOf(name, content string) *job {
	if name != "" && r.jobs[name] == nil {
		r.jobs[name] = &job{name: name, content: content}
	}
	return r.jobs[name]
}

// mergeCopies gives one name to the jobs that are one job stored several times, since a
// copy is no evidence. If any two that look so disagree on a test, then looks say nothing
// in this suite, and all jobs stay apart.
func (r *Reader) mergeCopies() {
	first := map[string]*job{}
	for _, j := range r.jobs {
		if other := first[j.content]; other == nil || j.name < other.name {
			first[j.content] = j
		}
	}
	if len(first) == len(r.jobs) {
		return
	}

	type result struct {
		job     *job
		outcome testreport.Outcome
	}
	seen := map[string]result{}
	for _, t := range r.tests {
		clear(seen)
		for _, run := range t.runs {
			if run.job == nil {
				continue
			}
			earlier, known := seen[run.job.content]
			if known && earlier.job != run.job && earlier.outcome != run.outcome {
				return
			}
			seen[run.job.content] = result{run.job, run.outcome}
		}
	}
	for _, j := range r.jobs {
		j.name = first[j.content].name
	}
}
