package workload

import (
	"cmp"
	"context"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/cloud-checkup/cloud-checkup/internal/logfilter"
	"github.com/cloud-checkup/cloud-checkup/internal/manifest"
	"github.com/cloud-checkup/cloud-checkup/internal/telemetry"
	"github.com/cloud-checkup/cloud-checkup/probes"
)

// RouteFailures counts users' 5xx on one route of the public site. Those that a
// service's error_tolerance covers are counted apart.
func (inv Inventory) RouteFailures(ctx context.Context, env *probes.Env, route string) (tally Tally, tolerated int) {
	waitRouting := probes.Start(func() (*telemetry.Routing, error) { return telemetry.ReadRouting(ctx, env) })
	services, listErr := inv.Services(ctx, env)
	sample := inv.sweepRoutes(ctx, env)[route]

	grades := map[string]probes.Status{}
	gradeOf := func(entry telemetry.Entry) probes.Status {
		service, ok := ownerOf(services, entry)
		if !ok || service.Tolerance == (manifest.Tolerance{}) {
			return probes.Red // nothing is tolerated
		}
		if _, known := grades[service.ID]; !known {
			grades[service.ID] = inv.Traffic(ctx, env, service).Failures.Grade(env.Manifest.NowErrors)
		}
		return grades[service.ID]
	}
	found := len(sample.Entries)
	sample.Entries = slices.DeleteFunc(slices.Clone(sample.Entries), func(entry telemetry.Entry) bool {
		return gradeOf(entry).Rank() < probes.Warning.Rank()
	})
	tolerated = found - len(sample.Entries)
	if tolerated == found && found > 0 && sample.Crowded() {
		sample.Err = nil // the service's metrics have the total, and it is tolerated
	}
	tally = TallySample(env, sample)
	if !slices.ContainsFunc(sample.Entries, func(entry telemetry.Entry) bool { return gradeOf(entry) == probes.Red }) {
		tally.NeverRed = true
	}

	_, err := waitRouting()
	for _, service := range services {
		if service.LogsRequests() {
			err = cmp.Or(err, requestLogKept(waitRouting, service))
		}
		if grade, asked := grades[service.ID]; asked && grade == probes.Inconclusive {
			tally.Unread = append(tally.Unread, inv.Traffic(ctx, env, service).Failures.Unread...)
		}
	}
	tally.Unread = append(tally.Unread, err, listErr)
	return tally, tolerated
}

func ownerOf(services []Service, entry telemetry.Entry) (Service, bool) {
	i := slices.IndexFunc(services, func(service Service) bool { return service.Scope.Covers(entry.ResourceType, entry.Labels) })
	if i < 0 {
		return Service{}, false
	}
	return services[i], true
}

// sweepRoutes looks at the site's own host in any log, such as a load balancer's,
// and at every host in the services' logs: a proxy in front may rewrite it.
func (inv Inventory) sweepRoutes(ctx context.Context, env *probes.Env) map[string]telemetry.Sample {
	samples, _ := probes.Once(env, "routes", func() (map[string]telemetry.Sample, error) {
		services, _ := inv.Services(ctx, env)
		var subjects []telemetry.Subject
		for _, route := range env.Manifest.EdgeRoutes {
			target, err := url.Parse(env.Manifest.PublicURL + route.Path)
			if err != nil {
				continue // its GET fails too
			}
			pattern := "^(https?://[^/]+)?" + regexp.QuoteMeta(target.EscapedPath()) + "([?]|$)"
			subjects = append(subjects, telemetry.Subject{
				Key:    route.Path,
				Filter: telemetry.Or("httpRequest.requestUrl=~"+logfilter.Quote(pattern), "protoPayload.resource=~"+logfilter.Quote(pattern)),
				Owns: func(entry telemetry.Entry) bool {
					if !isFailedRequest(entry) || entry.Path != target.Path || entry.Ours() {
						return false
					}
					_, checked := ownerOf(services, entry)
					return checked || strings.EqualFold(entry.Host, target.Host)
				},
			})
		}
		return telemetry.Sweep(ctx, env, FailedRequestFilter, subjects, routeTurns), nil
	})
	return samples
}
