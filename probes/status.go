package probes

import (
	"fmt"
	"slices"
)

// Status is a row's grade. The zero value is Inconclusive: Live has to be earned.
type Status int

// The statuses.
const (
	Inconclusive Status = iota // could not be read from here
	Live                       // passes, with no errors in the review window
	Warning                    // serves, but had errors or is degraded, paused, stale or drifted
	Red                        // is down, gone or halted, or errors now
)

var (
	statusNames   = []string{"INCONCLUSIVE", "LIVE", "WARNING", "RED"}
	statusSymbols = []string{"⚪", "🟢", "🟡", "🔴"}
	bestToWorst   = []Status{Live, Inconclusive, Warning, Red}
)

func (s Status) known() Status {
	if s < Inconclusive || s > Red {
		return Inconclusive
	}
	return s
}

func (s Status) String() string { return statusNames[s.known()] }

// Symbol returns the status's coloured dot.
func (s Status) Symbol() string { return statusSymbols[s.known()] }

// Rank orders statuses from Live, through Inconclusive and Warning, to Red.
func (s Status) Rank() int { return slices.Index(bestToWorst, s.known()) }

// Worse returns the worse of two statuses.
func (s Status) Worse(other Status) Status { return bestToWorst[max(s.Rank(), other.Rank())] }

// MarshalText implements encoding.TextMarshaler.
func (s Status) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Status) UnmarshalText(text []byte) error {
	index := slices.Index(statusNames, string(text))
	if index < 0 {
		return fmt.Errorf("%.40q is not a status; use LIVE, WARNING, RED or INCONCLUSIVE", text)
	}
	*s = Status(index)
	return nil
}

// Severity says how soon a finding needs a person.
type Severity string

// The severities.
const (
	High Severity = "HIGH" // broken now or on a known date
	Med  Severity = "MED"  // a missing safeguard
	Low  Severity = "LOW"  // hygiene
)

// Rank orders severities from Low (1) to High (3). An unknown one is 0.
func (s Severity) Rank() int { return slices.Index([]Severity{Low, Med, High}, s) + 1 }
