package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cloud-checkup/cloud-checkup/internal/phrase"
	"github.com/cloud-checkup/cloud-checkup/probes"
)

// The methods here arrange a report for its renderers. They escape nothing.

var worstFirst = []probes.Status{probes.Red, probes.Warning, probes.Inconclusive, probes.Live}

func (r *Report) rowsWhere(wanted func(probes.Row) bool) []probes.Row {
	return slices.DeleteFunc(slices.Clone(r.Rows), func(row probes.Row) bool { return !wanted(row) })
}

// Count is how many rows have a status.
type Count struct {
	Status probes.Status
	Rows   int
}

// Counts counts the rows by status, worst first.
func (r *Report) Counts() []Count {
	counts := mapped(worstFirst, func(status probes.Status) Count {
		return Count{status, len(r.rowsWhere(func(row probes.Row) bool { return row.Status == status }))}
	})
	return slices.DeleteFunc(counts, func(count Count) bool { return count.Rows == 0 })
}

// Coverage words the counts.
func (r *Report) Coverage() string {
	parts := mapped(r.Counts(), func(count Count) string { return phrase.Number(count.Rows) + " " + count.Status.String() })
	coverage := phrase.Count(len(r.Rows), "row") + ": " + strings.Join(parts, ", ")
	if len(r.Skipped) > 0 {
		coverage += "; " + phrase.Number(len(r.Skipped)) + " skipped"
	}
	return coverage
}

// Fault is a finding with its row.
type Fault struct {
	probes.Finding

	Row probes.Row
}

// ByModel reports whether layer 2 wrote the finding's text.
func (f Fault) ByModel() bool { return f.Code() == InspectorCode }

// Faults returns the findings, less the blind spots: open ones before accepted
// ones, then by severity and status.
func (r *Report) Faults() []Fault {
	var faults []Fault
	for _, row := range r.Rows {
		for _, finding := range row.Findings {
			if !finding.Unread() {
				faults = append(faults, Fault{Finding: finding, Row: row})
			}
		}
	}
	weight := func(f Fault) int {
		if f.Accepted != nil {
			return 0
		}
		return f.Severity.Rank()
	}
	slices.SortStableFunc(faults, func(a, b Fault) int { return cmp.Or(weight(b)-weight(a), b.Status.Rank()-a.Status.Rank()) })
	return faults
}

// Deadline is a day on which something will break, or an acceptance ends.
type Deadline struct {
	Date    string
	In      string // such as "in 12 days"
	Finding string
	What    string
}

// Deadlines returns the deadlines, soonest first.
func (r *Report) Deadlines() []Deadline {
	var deadlines []Deadline
	add := func(at time.Time, id, what string) {
		in := "in " + phrase.Span(at.Sub(r.StartedAt))
		if at.Before(r.StartedAt) {
			in = phrase.Span(at.Sub(r.StartedAt)) + " ago"
		}
		deadlines = append(deadlines, Deadline{Date: phrase.Date(at), In: in, Finding: id, What: what})
	}
	for _, finding := range r.open() { // a date does not move because its row could not be read
		if !finding.Due.IsZero() {
			add(finding.Due, finding.ID, finding.Summary)
		}
	}
	for finding := range r.findings {
		if finding.Accepted == nil {
			continue
		}
		if until, err := time.Parse(time.DateOnly, finding.Accepted.Until); err == nil {
			add(until.Add(24*time.Hour-time.Second), finding.ID, "its acceptance ends")
		}
	}
	slices.SortStableFunc(deadlines, func(a, b Deadline) int { return cmp.Compare(a.Date, b.Date) })
	return deadlines
}

// Change is one entry of Changes, in words.
type Change struct {
	Kind string // New, Worse, Fixed, Unread or Gone
	probes.Finding
}

// Changed returns the changes with their findings.
func (r *Report) Changed() []Change {
	current := map[string]probes.Finding{}
	for finding := range r.findings {
		current[finding.ID] = *finding
	}
	return slices.Concat(
		mapped(r.Changes.New, func(id string) Change { return Change{Kind: "New", Finding: current[id]} }),
		mapped(r.Changes.Worse, func(id string) Change { return Change{Kind: "Worse", Finding: current[id]} }),
		mapped(r.Fixed, func(finding probes.Finding) Change { return Change{Kind: "Fixed", Finding: finding} }),
		mapped(r.Carried, func(finding probes.Finding) Change { return Change{Kind: "Unread", Finding: finding} }),
		mapped(r.Gone, func(finding probes.Finding) Change { return Change{Kind: "Gone", Finding: finding} }),
	)
}

// Deployments returns the rows that compare what is deployed with the branch.
func (r *Report) Deployments() []probes.Row {
	return r.rowsWhere(func(row probes.Row) bool { return row.Check == "currency" })
}

// BlindSpot is one cause for which rows could not be read, wholly or in part.
type BlindSpot struct {
	Cause  string
	Needed string
	Rows   []string
}

// BlindSpots groups the unread rows by cause, so that each is explained once.
func (r *Report) BlindSpots() []BlindSpot {
	var spots []BlindSpot
	index := map[[2]string]int{}
	for _, row := range r.rowsWhere(probes.Row.Unread) {
		cause, needed := row.Evidence, row.Needed
		if i := slices.IndexFunc(row.Findings, probes.Finding.Unread); i >= 0 {
			cause, needed = row.Findings[i].Summary, row.Findings[i].Action
		}
		i, known := index[[2]string{cause, needed}]
		if !known {
			i, spots = len(spots), append(spots, BlindSpot{Cause: cause, Needed: needed})
			index[[2]string{cause, needed}] = i
		}
		spots[i].Rows = append(spots[i].Rows, row.ID)
	}
	return spots
}

// Seen returns a row's evidence without the cause that BlindSpots gives.
func Seen(row probes.Row) string {
	i := slices.IndexFunc(row.Findings, probes.Finding.Unread)
	if i < 0 {
		return row.Evidence
	}
	return strings.Replace(row.Evidence, "not read: "+row.Findings[i].Summary, "not read", 1)
}

// Table returns the rows for the status table. An unread row says what it needs,
// unless it shares its cause with others.
func (r *Report) Table() []probes.Row {
	spotOf := map[string]BlindSpot{}
	for _, spot := range r.BlindSpots() {
		for _, id := range spot.Rows {
			spotOf[id] = spot
		}
	}
	return mapped(r.Rows, func(row probes.Row) probes.Row {
		switch spot := spotOf[row.ID]; {
		case len(spot.Rows) > 1:
			row.Evidence = Seen(row) + ` (see "Could not check")`
		case spot.Needed != "":
			row.Evidence += "; needed: " + spot.Needed
		}
		return row
	})
}

// Action is one step, with the findings that it mends.
type Action struct {
	Step     string
	Findings []string
	ByModel  bool
}

// Actions returns the steps for the open findings, the most urgent first.
func (r *Report) Actions() []Action {
	var actions []Action
	index := map[string]int{}
	for _, fault := range r.Faults() {
		if fault.Accepted != nil || fault.Action == "" {
			continue
		}
		i, known := index[fault.Action]
		if !known {
			i, actions = len(actions), append(actions, Action{Step: fault.Action, ByModel: fault.ByModel()})
			index[fault.Action] = i
		}
		actions[i].Findings = append(actions[i].Findings, fault.ID)
	}
	return actions
}

// Fact is one line of the run facts.
type Fact struct{ Name, Value string }

// Facts returns the run facts that have a value.
func (r *Report) Facts() []Fact {
	verified := "not verified"
	if r.Identity.Verified {
		verified = "verified"
	}
	facts := []Fact{
		{"Started", phrase.Time(r.StartedAt)},
		{"Branch and HEAD", r.Checkout},
		{"Account", fmt.Sprintf("%s (%s)", r.Identity.Pinned, verified)},
		{"gcloud's default account", cmp.Or(r.Identity.Default, "unset")},
		{"Review window", phrase.Count(r.WindowDays, "day")},
		{"Mode", r.Run.Mode},
		{"Probes", r.Run.ProbesPath},
		{"Run", fmt.Sprintf("%s, by cloud-checkup %s", r.RunID, r.Run.Version)},
	}
	named := func(name string, values []string) []Fact {
		return mapped(values, func(value string) Fact { return Fact{name, value} })
	}
	facts = slices.Concat(facts, named("Endpoint override", r.Overrides), named("Note", r.Notes), named("Warning", r.Run.Warnings))
	return slices.DeleteFunc(facts, func(fact Fact) bool { return fact.Value == "" })
}
