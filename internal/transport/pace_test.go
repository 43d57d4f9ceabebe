package transport

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyLogSearchesWaitForTheNextMinute(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		pace, search, start := NewLogPace(), Read{}.logSearch(), time.Now()
		for n := range 3 * logReadsPerMinute {
			err := errors.Join(pace.wait(t.Context(), &search), pace.wait(t.Context(), &Read{}))
			if want := time.Duration(n/logReadsPerMinute) * time.Minute; err != nil || time.Since(start) != want {
				t.Fatalf("search %d left after %v, want %v: %v", n+1, time.Since(start), want, err)
			}
		}
	})
}
