package pipeline_test

import (
	"time"

	"github.com/cloud-checkup/cloud-checkup/internal/sim"
	"github.com/cloud-checkup/cloud-checkup/probes"
)

const stackTrace = "Error: boom\n  at a (a.js:1)\n  at b (b.js:2)\n  at c (c.js:3)\n  at d (d.js:4)\n  at e (e.js:5)"

var logSearches = sim.OnRoute("logging.entries.list")

func excluding(filter string) func(*world) { return func(w *world) { w.Exclude(filter) } }

func excludingHalfOf(filter string) func(*world) {
	return func(w *world) {
		for _, service := range w.Project.Services {
			service.Idle() // the simulator would sample a week of requests one by one
		}
		w.Exclude(filter + " AND sample(insertId, 0.5)")
	}
}

func limitLaterPages(w *world) {
	w.Cloud.Inject(func(r sim.Request) bool { return logSearches(r) && r.PageToken != "" }, sim.RateLimited())
}

func withProvider(filter string, count int, age time.Duration) func(*world) {
	return func(w *world) {
		w.Manifest = "extra_rows: [{feature: Payment provider, requirement: No rate limits, log_filter: '" + filter + "'}]"
		entry := w.Service("api").AddErrors(count, age, "")
		entry.Severity, entry.JSON = "INFO", map[string]any{"provider_status": 429}
	}
}

var errorScenarios = []scenario{
	{
		name: "a noisy service stands beside a quiet one",
		change: func(w *world) {
			w.Service("api").AddErrors(5000, 2*time.Hour, "upstream timed out").Every = time.Minute
			w.Service("web").AddErrors(1, 6*day, "rare")
		},
		want: grades{"errors:api": "WARNING logged", "errors:web": "WARNING logged"},
		says: texts{"errors:api": {"5,000 errors", "upstream timed out"}, "errors:web": {"1 error in", "rare"}},
	},
	{
		name:   "a noisy service stands beside a clean one",
		change: func(w *world) { w.Service("api").AddErrors(50_000, 2*day, "upstream timed out") },
		want:   grades{"errors:web": "LIVE"},
		then:   wantCounts("errors:api", probes.ErrorCounts{Window: 50_000}),
	},
	{
		name:   "three stack traces are three days old",
		change: onAPI("", func(s *sim.Service) { s.AddErrors(3, 3*day, stackTrace) }),
		want:   grades{"errors:api": "WARNING logged"},
		then:   wantCounts("errors:api", probes.ErrorCounts{Window: 3}),
	},
	{name: "errors are older than the window", change: onAPI("", func(s *sim.Service) { s.AddErrors(9, 8*day, "old") }), want: grades{"errors:api": "LIVE"}},
	{
		name:   "five errors were logged just now",
		change: onAPI("", func(s *sim.Service) { s.AddErrors(5, 20*time.Minute, "new"); s.AddErrors(2, 5*time.Hour, "earlier") }),
		want:   grades{"errors:api": "RED logged"},
		then:   wantCounts("errors:api", probes.ErrorCounts{Window: 7, Last24h: 7, Now: 5}),
	},
	{
		name: "now is shorter than the errors are old",
		change: func(w *world) {
			w.Manifest = "now_minutes: 10"
			w.Service("api").AddErrors(50, 20*time.Minute, "new")
		},
		want: grades{"errors:api": "WARNING logged"},
	},
	{name: "errors are within a count", change: onAPI("error_tolerance: 3", func(s *sim.Service) { s.AddErrors(3, day, "few") }), want: grades{"errors:api": "LIVE"}},
	{name: "errors are beyond a count", change: onAPI("error_tolerance: 3", func(s *sim.Service) { s.AddErrors(4, day, "few") }), want: grades{"errors:api": "WARNING logged"}},
	{
		name: "errors are logged, and requests cannot be counted",
		change: func(w *world) {
			onAPI("", func(s *sim.Service) { s.AddErrors(9, time.Minute, "few") })(w)
			w.DisabledAPIs = []string{sim.Monitoring}
		},
		want: grades{"errors:api": "RED logged unread"},
	},
	{
		name: "a share of requests cannot be worked out",
		change: func(w *world) {
			onAPI("error_tolerance: 1%", func(s *sim.Service) { s.AddErrors(9, time.Minute, "few") })(w)
			w.DisabledAPIs = []string{sim.Monitoring}
		},
		want: grades{"errors:api": "INCONCLUSIVE"},
	},
	{
		name: "too many errors without a severity cannot be shown to be tolerable",
		change: onAPI("error_tolerance: 1%", func(s *sim.Service) {
			s.RequestsPerHour = 10_000
			s.AddErrors(900_000, day, "ERROR lost").Severity = ""
		}),
		want: grades{"errors:api": "INCONCLUSIVE no-severity"},
	},
	{
		name: "tolerated errors stand in front of many without a severity",
		change: onAPI("error_tolerance: 1%", func(s *sim.Service) {
			s.RequestsPerHour = 10_000
			s.AddErrors(600, day, "tolerated")
			s.AddErrors(900_000, 2*day, "ERROR lost").Severity = ""
		}),
		want: grades{"errors:api": "INCONCLUSIVE no-severity"},
	},
	{
		name:   "thousands of errors are tolerable",
		change: onAPI("error_tolerance: 1%", func(s *sim.Service) { s.RequestsPerHour = 10_000; s.AddErrors(6000, day, "tolerated") }),
		want:   grades{"errors:api": "LIVE"},
	},
	{
		name: "errors follow a timestamp",
		change: onAPI("", func(s *sim.Service) {
			for _, line := range []string{"2026-12-20 10:00:00,123 ERROR db down", "[2026/12/20 10:00:00] [FATAL] gone", "time=2026-12-20T10:00:00Z level=ERROR msg=x", "2026-12-20 10:00:00 INFO no ERROR"} {
				s.AddErrors(1, 2*day, line).Severity = ""
			}
		}),
		then: wantCounts("errors:api", probes.ErrorCounts{Window: 3}),
	},
	{
		name: "the first page of logs is empty",
		change: func(w *world) {
			w.EmptyLogPages = 2
			w.Service("api").AddErrors(1, day, "ERROR on page three").Severity = ""
		},
		want: grades{"errors:api": "WARNING logged no-severity", "errors:web": "LIVE"},
	},
	{
		name: "the second page of logs is rate limited",
		change: func(w *world) {
			w.EmptyLogPages = 1
			w.Service("api").AddErrors(2, day, "the metric has this")
			limitLaterPages(w)
		},
		want: grades{"errors:api": "WARNING logged unread", "errors:web": "INCONCLUSIVE"},
	},
	{
		name:   "the log search never finishes",
		change: func(w *world) { w.EmptyLogPages = 1000 },
		want:   grades{"errors:api": "INCONCLUSIVE"},
		then:   func(w *world, _ *probes.File) { wantRequests(w, 50, logSearches) },
	},
	{
		name: "the metric shows errors that the search does not",
		change: func(w *world) {
			w.Service("api").AddErrors(2, day, "x")
			w.Cloud.Inject(logSearches, sim.Canned(sim.JSON(200, "{}")))
		},
		want: grades{"errors:api": "WARNING logged"},
	},
	{
		name: "errors have no severity",
		change: func(w *world) {
			w.Service("api").AddErrors(1, day, "ERROR: connection refused").Severity = ""
			w.Service("api").AddErrors(4, day, "ERRORS_TOTAL=0").Severity = ""
			entry := w.Service("web").AddErrors(1, day, "")
			entry.Severity, entry.JSON = "", map[string]any{"level": "error", "msg": "no such table"}
		},
		want: grades{"errors:api": "WARNING logged no-severity", "errors:web": "WARNING logged no-severity"},
		says: texts{"errors:web": {"no such table", "LOW"}},
		then: wantCounts("errors:api", probes.ErrorCounts{Window: 1}),
	},
	{
		name: "a refused deploy left an audit entry",
		change: onAPI("", func(s *sim.Service) {
			entry := s.AddErrors(1, day, "")
			entry.Log, entry.Proto = "cloudaudit.googleapis.com/activity", map[string]any{"@type": "type.googleapis.com/unknown.Type"}
		}),
		want: grades{"errors:api": "LIVE"},
	},
	{
		name:   "harmless errors are ignored",
		change: onAPI("ignore_errors: [context canceled]", func(s *sim.Service) { s.AddErrors(7000, time.Minute, "rpc: context canceled") }),
		want:   grades{"errors:api": "LIVE"},
		says:   texts{"errors:api": {"7,000 ignored"}},
	},
	{
		name: "one other error stands among ignored ones",
		change: func(w *world) {
			w.Services = "[{name: api, ignore_errors: [context canceled]}, web]"
			w.Service("api").AddErrors(7000, time.Minute, "rpc: context canceled")
			w.Service("api").AddErrors(1, 6*day, "disk full")
			w.Service("web").AddErrors(1, day, "context canceled")
		},
		want: grades{"errors:api": "WARNING logged", "errors:web": "WARNING logged"},
		then: wantCounts("errors:api", probes.ErrorCounts{Window: 1}),
	},

	{
		name:   "an exclusion drops one service's entries",
		change: excluding(`resource.type="cloud_run_revision" AND resource.labels.service_name="api"`),
		want:   grades{"errors:api": "INCONCLUSIVE", "errors:web": "LIVE"},
	},
	{name: "an exclusion drops some text", change: excluding(`textPayload:"timeout"`), want: grades{"errors:api": "INCONCLUSIVE", "serving:api": "LIVE"}},
	{name: "an exclusion drops stderr", change: excluding(`logName:"stderr"`), want: grades{"errors:api": "INCONCLUSIVE"}},
	{name: "an exclusion drops a sample", change: excludingHalfOf("severity>=DEFAULT"), want: grades{"errors:api": "INCONCLUSIVE"}},
	{name: "an exclusion drops only critical entries", change: excluding(`severity>=CRITICAL`), want: grades{"errors:api": "INCONCLUSIVE"}},
	{name: "an exclusion cannot be parsed", change: excluding(`((`), want: grades{"errors:api": "INCONCLUSIVE"}},
	{
		name: "exclusions cannot match errors",
		change: func(w *world) {
			w.Exclude(`severity<ERROR`)
			w.Exclude(`resource.type="gce_instance"`)
			w.Exclude(`httpRequest.status=200`)
			w.Exclude(`textPayload:"x"`).Disabled = true
		},
		want: grades{"errors:api": "LIVE", "serving:api": "LIVE", "scheduler:nightly": "LIVE"},
	},
	{name: "the default sink is disabled", change: func(w *world) { w.Sink("_Default").Disabled = true }, want: grades{"errors:api": "INCONCLUSIVE"}},
	{name: "the default sink is narrowed", change: func(w *world) { w.Sink("_Default").Filter = `resource.type="gce_instance"` }, want: grades{"errors:api": "INCONCLUSIVE"}},
	{name: "the default sink goes to another bucket", change: func(w *world) { w.Sink("_Default").Bucket = "locations/eu/buckets/all" }, want: grades{"errors:api": "INCONCLUSIVE"}},
	{name: "logs are kept for a day", change: func(w *world) { w.Sink("_Default").RetentionDays = 1 }, want: grades{"errors:api": "INCONCLUSIVE"}},

	{name: "a log filter matches nothing", change: withProvider("jsonPayload.provider_status=500 -- a comment", 2, day), want: grades{"extra:payment-provider": "LIVE"}},
	{name: "a log filter matches", change: withProvider("jsonPayload.provider_status=429", 2, day), want: grades{"extra:payment-provider": "WARNING matched"}},
	{name: "a log filter matches now", change: withProvider("jsonPayload.provider_status=429", 2000, time.Minute), want: grades{"extra:payment-provider": "RED matched"}},
	{
		name: "a log filter's entries are excluded",
		change: func(w *world) {
			withProvider("jsonPayload.provider_status=429", 2, day)(w)
			w.Exclude("severity<ERROR")
		},
		want: grades{"extra:payment-provider": "INCONCLUSIVE", "errors:api": "LIVE"},
	},
	{
		name: "a log filter's requests are excluded",
		change: func(w *world) {
			withProvider(`resource.type="cloud_run_revision" httpRequest.status=429`, 0, day)(w)
			w.Exclude(`log_id("run.googleapis.com/requests") AND httpRequest.status<500`)
		},
		want: grades{"extra:payment-provider": "INCONCLUSIVE", "serving:api": "LIVE"},
	},
	{
		name: "a log filter can match an excluded resource",
		change: func(w *world) {
			withProvider(`textPayload:"deadlock"`, 0, day)(w)
			w.Exclude(`resource.type="cloudsql_database"`)
		},
		want: grades{"extra:payment-provider": "INCONCLUSIVE"},
	},
	{
		name: "a log filter is tied to a resource that is not excluded",
		change: func(w *world) {
			withProvider(`resource.type="pubsub_topic"`, 0, day)(w)
			w.Exclude(`resource.type="cloudsql_database"`)
		},
		want: grades{"extra:payment-provider": "LIVE"},
	},
	{
		name: "a log filter names an excluded log",
		change: func(w *world) {
			withProvider(`log_id("cloudsql.googleapis.com/postgres.log")`, 0, day)(w)
			w.Exclude(`logName:"cloudsql.googleapis.com"`)
		},
		want: grades{"extra:payment-provider": "INCONCLUSIVE"},
	},
	{name: "a log filter names the audit log", change: withProvider(`log_id("cloudaudit.googleapis.com/activity")`, 0, day), want: grades{"extra:payment-provider": "LIVE"}},
	{
		name: "an extra row mirrors one that cannot be read",
		change: func(w *world) {
			w.Withheld = []string{"monitoring.uptimeCheckConfigs.list"}
			w.Manifest = "extra_rows: [{feature: Watched, requirement: r, same_as: uptime}]"
		},
		want: grades{"extra:watched": "INCONCLUSIVE"},
	},
	{
		name: "extra rows mirror other rows",
		change: func(w *world) {
			w.Service("api").AddErrors(1, day, "x")
			w.Service("web").Paths["/health"] = 500
			w.Manifest = `extra_rows:
  - {feature: Chained, requirement: r, same_as: "extra:red"}
  - {feature: Red, requirement: r, same_as: "serving:web"}
  - {feature: Amber, requirement: r, same_as: "errors:api"}
  - {feature: Green, requirement: r, same_as: uptime}
  - {feature: Lost, requirement: r, same_as: "serving:gone"}
  - {feature: Judged, requirement: r}`
		},
		want: grades{
			"extra:chained": "RED same-as", "extra:red": "RED same-as", "extra:amber": "WARNING same-as",
			"extra:green": "LIVE", "extra:lost": "INCONCLUSIVE", "extra:judged": "INCONCLUSIVE",
		},
	},
}
