package pipeline

import (
	"fmt"
	"iter"
	"os"
	"slices"
	"time"

	"github.com/cloud-checkup/cloud-checkup/internal/report"
	"github.com/cloud-checkup/cloud-checkup/internal/state"
)

// Store returns the project's part of the state folder.
func (p *Project) Store() (state.Store, error) {
	dir, err := state.Dir(p.Vars)
	return state.Store{Dir: dir, Project: p.Manifest.Project, Swept: dir == p.SweptDir}, err
}

// Reports yields the project's recorded reports, newest first, and an error for
// each record that cannot be read.
func (p *Project) Reports() (iter.Seq2[*report.Report, error], error) {
	store, err := p.Store()
	if err != nil {
		return nil, err
	}
	records, err := store.Records()
	return readAll(records), err
}

func readAll(records []state.Record) iter.Seq2[*report.Report, error] {
	return func(yield func(*report.Report, error) bool) {
		seen := map[string]bool{} // a run that was reported twice counts once, as it ended up
		for _, record := range records {
			r, err := read(record)
			if err == nil {
				id := r.RunID + r.StartedAt.String()
				if seen[id] {
					continue
				}
				seen[id] = true
			}
			if !yield(r, err) {
				return
			}
		}
	}
}

func read(record state.Record) (*report.Report, error) {
	content, err := os.ReadFile(record.Path(state.ReportJSON))
	if err != nil {
		return nil, &recordError{dir: record.Dir, cause: fmt.Errorf("is damaged: %w", err)}
	}
	r, err := report.Parse(content)
	if err != nil {
		return nil, &recordError{dir: record.Dir, cause: err}
	}
	r.Run.RecordPath = record.Dir
	return r, nil
}

type recordError struct {
	dir   string
	cause error
}

func (e *recordError) Error() string {
	return fmt.Sprintf("the run record %s %v; it is left alone", e.dir, e.cause)
}

// history is what a run knows of the runs before it.
type history struct {
	previous    *report.Report
	past        []report.Past // oldest first
	lastRun     time.Time     // even if its record cannot be read
	undelivered []report.Past // oldest first
	unheard     []state.Record
	unsound     map[string]bool // by folder
	problems    []string
	err         error // the records could not be listed
}

// recall reads the history before the run of that id and time.
func recall(store state.Store, runID string, startedAt time.Time) history {
	records, err := store.Records()
	h := history{err: err, unsound: map[string]bool{}}
	if err != nil {
		h.problems = append(h.problems, fmt.Sprintf("history cannot be read: %v", err))
	}
	if i := slices.IndexFunc(records, func(record state.Record) bool { return !record.StartedAt.After(startedAt) }); i >= 0 {
		h.lastRun = records[i].StartedAt
	}
	for r, err := range readAll(records) {
		if failure, ok := err.(*recordError); ok { //nolint:errorlint // readAll wraps nothing.
			h.problems, h.unsound[failure.dir] = append(h.problems, failure.Error()), true
			continue
		}
		h.add(r, r.RunID == runID && r.StartedAt.Equal(startedAt), startedAt)
	}
	slices.Reverse(h.past)
	slices.Reverse(h.undelivered)
	return h
}

// add takes in a report that is older than those added before.
func (h *history) add(r *report.Report, sameRun bool, startedAt time.Time) {
	if record := (state.Record{Dir: r.Run.RecordPath}); record.AwaitsDelivery() {
		h.unheard = append(h.unheard, record)
		if !sameRun {
			h.undelivered = append(h.undelivered, r.AsPast())
		}
	}
	if sameRun || r.StartedAt.After(startedAt) {
		return
	}
	if h.previous == nil {
		h.previous = r
	}
	h.past = append(h.past, r.AsPast())
}

// inform gives layer 1 what it needs of the history.
func (h *history) inform(options ProbeOptions) ProbeOptions {
	options.LastRun, options.HistoryErr = h.lastRun, h.err
	if h.previous != nil {
		options.Previous = &h.previous.File
	}
	return options
}
