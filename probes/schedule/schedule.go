// Package schedule checks that the checkup itself has run every week.
package schedule

import (
	"context"
	"fmt"
	"time"

	"github.com/cloud-checkup/cloud-checkup/internal/manifest"
	"github.com/cloud-checkup/cloud-checkup/internal/phrase"
	"github.com/cloud-checkup/cloud-checkup/probes"
)

// A run that starts this long before its time still counts for it.
const earliness = 10 * time.Minute

var missed = probes.Code{
	Name: "missed", Status: probes.Warning, Severity: probes.Med,
	Means: "A scheduled time passed, and no run was recorded before the next one",
}

// Check makes the schedule row, for a manifest that has a schedule.
func Check() probes.Check {
	return probes.Check{
		Name:        "schedule",
		Feature:     "Checkup schedule",
		Requirement: "The checkup missed no scheduled run",
		Codes:       []probes.Code{missed},
		Declared: func(m *manifest.Manifest) []string {
			if m.Schedule == nil {
				return nil
			}
			return probes.Always(m)
		},
		Assess: func(_ context.Context, env *probes.Env, a *probes.Assessment) {
			if !a.Failed(env.HistoryErr) {
				judge(a, *env.Manifest.Schedule, env.LastRun, env.Now)
			}
		},
	}
}

// judge lets this run stand for the latest scheduled time, however late it is: a
// machine that slept catches up when it wakes.
func judge(a *probes.Assessment, schedule manifest.Schedule, last, now time.Time) {
	a.Saw("due every %s at %02d:%02d local time", schedule.Weekday, schedule.Hour, schedule.Minute)
	if last.IsZero() {
		a.Saw("this is the first recorded run")
		return
	}
	a.Saw("the last run was %s ago, on %s", phrase.Span(now.Sub(last)), phrase.Time(last))

	first := next(schedule, last.Add(earliness).In(now.Location()))
	var count int64
	for due := next(schedule, first); !due.After(now.Add(earliness)); due = next(schedule, due) {
		count++
	}
	if count > 0 {
		summary := fmt.Sprintf("%s missed; the last run was %s ago", phrase.Count(count, "scheduled run"), phrase.Span(now.Sub(last)))
		a.Flag(missed.Of(summary, "see why the scheduled run did not start: cloud-checkup doctor").Counted(count, false).Began(first))
	}
}

// next returns the first scheduled time after t, by t's wall clock.
func next(schedule manifest.Schedule, t time.Time) time.Time {
	for day := t.Day() + int(schedule.Weekday-t.Weekday()); ; day += 7 {
		if due := time.Date(t.Year(), t.Month(), day, schedule.Hour, schedule.Minute, 0, 0, t.Location()); due.After(t) {
			return due
		}
	}
}
