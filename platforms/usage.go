package platforms

import (
	"context"
	"time"

	"github.com/cloud-checkup/cloud-checkup/internal/telemetry"
	"github.com/cloud-checkup/cloud-checkup/probes"
)

// Usage is instance time in the review window and in the one before it.
type Usage struct {
	Hours         float64
	PreviousHours float64
}

// ReadUsage sums a metric in which 1 stands for one instance that ran for unit.
func ReadUsage(ctx context.Context, env *probes.Env, scope telemetry.Scope, metricType string, unit time.Duration) (Usage, error) {
	window := env.Manifest.Window()
	all, err := telemetry.Metric{Source: scope.Source, Type: metricType}.Read(ctx, env, scope, 2*window, window)
	var usage Usage
	for _, series := range all {
		for _, point := range series.Points {
			if hours := point.Value / float64(time.Hour/unit); point.End.After(env.WindowStart()) {
				usage.Hours += hours
			} else {
				usage.PreviousHours += hours
			}
		}
	}
	return usage, err
}
