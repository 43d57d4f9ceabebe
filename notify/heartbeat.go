package notify

import (
	"context"
	"fmt"
	"net/http"

	"github.com/cloud-checkup/cloud-checkup/internal/host"
)

// Heartbeat requests the URL in a variable, for a monitor that alerts on silence.
func Heartbeat(ctx context.Context, variable string, vars host.Vars) error {
	monitor := newEndpoint(variable, vars)
	if monitor.url.Empty() {
		return fmt.Errorf("%s is not set", variable)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, monitor.url.Reveal(), http.NoBody)
	if err != nil {
		return fmt.Errorf("%s does not hold a URL", variable)
	}
	return monitor.call(ctx,
		func(client *http.Client) {
			if resp, err := client.Do(req); err == nil {
				_ = resp.Body.Close()
			}
		},
		func(r *reply) bool { return r.status/100 == 2 })
}
