package transport

import (
	"context"
	"time"
)

// This leaves a third of a project's log reads to the probes and to people.
const logReadsPerMinute = 40

// LogPace spreads the log searches of all the clients that share it. A nil one
// holds nothing back.
type LogPace chan struct{}

// NewLogPace returns a pace for a process that outlives one run's budget.
func NewLogPace() LogPace { return make(LogPace, logReadsPerMinute) }

// wait returns when the last minute has room for the read, or ctx ends.
func (p LogPace) wait(ctx context.Context, read *Read) error {
	if p == nil || read.budget == 0 {
		return nil
	}
	select {
	case p <- struct{}{}:
		time.AfterFunc(time.Minute, func() { <-p })
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
