package pipeline_test

import (
	"strings"
	"time"

	"cloud.google.com/go/run/apiv2/runpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/cloud-checkup/cloud-checkup/internal/sim"
	"github.com/cloud-checkup/cloud-checkup/probes"
)

// onAPI changes the service api, and checks only it, with these settings.
func onAPI(settings string, change func(*sim.Service)) func(*world) {
	return func(w *world) {
		w.Services = "[{name: api, " + settings + "}]"
		change(w.Service("api"))
	}
}

func neverCalled(w *world, _ *probes.File) { wantRequests(w, 0, sim.OnAPI(sim.FrontEnd)) }

func deployingSince(age time.Duration) func(*world) {
	return func(w *world) {
		w.Service("api").Edit = func(s *runpb.Service) { s.Reconciling, s.UpdateTime = true, timestamppb.New(w.Ago(age)) }
	}
}

func reported(edit func(*runpb.Service)) func(*world) {
	return onAPI("", func(s *sim.Service) { s.Edit = edit })
}

func withoutTraffic(s *runpb.Service) {
	s.Traffic, s.TrafficStatuses, s.LatestReadyRevision = nil, nil, ""
}

func behindProxy(tunnels int64) func(*world) {
	return func(w *world) {
		refusingProxy(w, tunnels)
		w.Services = "[{name: api, health_url: https://api.invalid/health}]"
	}
}

var servingScenarios = []scenario{
	{
		name:   "a declared service does not exist",
		change: func(w *world) { w.Services = "[api, web, gone]" },
		want:   grades{"serving:gone": "RED missing", "errors:gone": "INCONCLUSIVE", "iam:gone": "INCONCLUSIVE"},
	},
	{name: "no services are declared", change: func(w *world) { w.Services = "[]" }, want: grades{"serving:api": "LIVE", "errors:web": "LIVE"}},
	{
		name: "the second page of services fails",
		change: func(w *world) {
			w.Services = "[]"
			w.Cloud.SetPageSize(1)
			w.Cloud.Inject(func(r sim.Request) bool { return r.Route == "run.services.list" && r.PageToken != "" }, sim.Unavailable())
		},
		want: grades{"serving": "INCONCLUSIVE", "errors": "INCONCLUSIVE"},
	},
	{name: "every list has many pages", change: func(w *world) { w.Cloud.SetPageSize(1) }, want: grades{"serving:api": "LIVE", "serving:web": "LIVE"}},
	{
		name:   "the region has no services",
		change: func(w *world) { w.Services, w.Project.Services = "[]", nil },
		want:   grades{"serving": "INCONCLUSIVE", "cost": "INCONCLUSIVE"},
	},
	{
		name: "one name runs in two regions",
		change: func(w *world) {
			other := w.AddService("api")
			other.Region, w.Services = "us-central1", "[api, {name: api, region: us-central1}]"
			other.AddErrors(1, day, "only in America")
		},
		want: grades{"errors:api@europe-west1": "LIVE", "errors:api@us-central1": "WARNING logged"},
	},
	{
		name:   "the newest revision failed to start",
		change: onAPI("", func(s *sim.Service) { s.Deploy(time.Hour).Failure = "the container failed to listen on PORT" }),
		want:   grades{"serving:api": "WARNING rollout-failed"},
		says:   texts{"serving:api": {"api-00001", "api-00002", "failed to listen"}},
	},
	{
		name:   "the only revision failed to start",
		change: onAPI("", func(s *sim.Service) { s.Newest().Failure = "image not found" }),
		want:   grades{"serving:api": "RED not-ready"},
	},
	{
		name: "traffic is pinned to an old revision",
		change: onAPI("", func(s *sim.Service) {
			old := s.Newest()
			s.Deploy(time.Hour).Secrets = []sim.SecretRef{{Secret: "never-made", Version: "1"}}
			s.Traffic = []sim.Traffic{{Revision: old.Name, Percent: 100}}
			s.Edit = func(raw *runpb.Service) { raw.LatestReadyRevision = old.Name }
		}),
		want: grades{"serving:api": "WARNING traffic", "secret:database-url": "LIVE"},
	},
	{
		name: "traffic is split",
		change: onAPI("", func(s *sim.Service) {
			s.Traffic = []sim.Traffic{{Percent: 10}, {Revision: s.Newest().Name, Percent: 90}}
			s.Deploy(time.Hour)
		}),
		want: grades{"serving:api": "WARNING traffic"},
		says: texts{"serving:api": {"api-00001-sim 90%, api-00002-sim 10%"}},
	},
	{
		name: "an old revision has only a tag",
		change: onAPI("", func(s *sim.Service) {
			s.Traffic = []sim.Traffic{{Revision: s.Newest().Name, Tag: "old"}, {Percent: 100}}
			s.Deploy(time.Hour)
		}),
		want: grades{"serving:api": "LIVE"},
	},
	{name: "a deploy is under way", change: deployingSince(29 * time.Minute), want: grades{"serving:api": "INCONCLUSIVE"}},
	{name: "a deploy has stalled", change: deployingSince(31 * time.Minute), want: grades{"serving:api": "WARNING rollout-failed"}},
	{
		name:   "the service is in an unknown state",
		change: onAPI("", func(s *sim.Service) { s.Edit = func(raw *runpb.Service) { raw.TerminalCondition.State = 77 } }),
		want:   grades{"serving:api": "INCONCLUSIVE"},
	},
	{
		name: "the first deploy has stalled",
		change: reported(func(s *runpb.Service) {
			withoutTraffic(s)
			s.Reconciling, s.UpdateTime = true, s.GetCreateTime()
		}),
		want: grades{"serving:api": "RED not-ready"},
	},
	{name: "a ready service names no revision with traffic", change: reported(withoutTraffic), want: grades{"serving:api": "INCONCLUSIVE"}},
	{name: "a ready service names no newest revision", change: reported(func(s *runpb.Service) { s.LatestCreatedRevision = "" }), want: grades{"serving:api": "INCONCLUSIVE"}},
	{
		name: "the service is scaled to two by hand",
		change: reported(func(s *runpb.Service) {
			s.Scaling = &runpb.ServiceScaling{ScalingMode: runpb.ServiceScaling_MANUAL, ManualInstanceCount: new(int32(2))}
		}),
		want: grades{"serving:api": "LIVE"},
	},
	{
		name: "the service is scaled to zero by hand",
		change: onAPI("", func(s *sim.Service) {
			s.Edit = func(raw *runpb.Service) {
				raw.Scaling = &runpb.ServiceScaling{ScalingMode: runpb.ServiceScaling_MANUAL, ManualInstanceCount: new(int32(0))}
			}
		}),
		want: grades{"serving:api": "RED stopped"},
	},

	{name: "health gives 500", change: onAPI("", func(s *sim.Service) { s.Paths["/health"] = 500 }), want: grades{"serving:api": "RED health"}},
	{
		name: "health fails once",
		change: func(w *world) {
			w.Services = "[api]"
			w.Cloud.Inject(sim.OnAPI(sim.FrontEnd), sim.Unavailable().Times(1))
		},
		want: grades{"serving:api": "WARNING health"},
	},
	{
		name: "health fails, then redirects to a login page",
		change: func(w *world) {
			w.Services = "[api]"
			w.Cloud.Script(sim.FrontEnd, sim.Reply{Status: 503}, sim.Reply{Location: w.Site.URL})
		},
		want: grades{"serving:api": "WARNING health"},
	},
	{name: "this machine's proxy refuses the health request", change: behindProxy(0), want: grades{"serving:api": "INCONCLUSIVE"}},
	{name: "health fails, then this machine's proxy refuses it", change: behindProxy(1), want: grades{"serving:api": "WARNING health unread"}},
	{name: "a declared health path gives 404", change: onAPI("health_path: /ready", func(*sim.Service) {}), want: grades{"serving:api": "RED health"}},
	{
		name:   "the default health path gives 404",
		change: onAPI("", func(s *sim.Service) { delete(s.Paths, "/health") }),
		want:   grades{"serving:api": "LIVE"},
		says:   texts{"serving:api": {"successful requests stand in"}},
	},
	{
		name:   "the health path is reserved",
		change: onAPI("health_path: /healthz", func(s *sim.Service) { s.Paths["/healthz"] = 200 }),
		want:   grades{"serving:api": "LIVE reserved-path"},
	},
	{
		name:   "health redirects to a login page",
		change: func(w *world) { w.Cloud.Inject(sim.OnAPI(sim.FrontEnd), sim.Redirect(w.Site.URL)) },
		want:   grades{"serving:api": "LIVE"},
		says:   texts{"serving:api": {"redirects"}},
	},
	{name: "the application itself does not know a path that ends in z", change: onAPI("health_path: /readyz", func(*sim.Service) {}), want: grades{"serving:api": "RED health"}},
	{
		name: "health redirects to itself with a slash, and fails",
		change: func(w *world) {
			w.Site.Pages["/health"], w.Site.Pages["/health/"] = sim.Reply{Location: "/health/"}, sim.Reply{Status: 503}
			w.Services = "[{name: api, health_url: " + w.Site.URL + "/health}]"
		},
		want: grades{"serving:api": "RED health"},
	},
	{
		name: "no instance is free for the health request",
		change: func(w *world) {
			w.Cloud.Inject(sim.OnAPI(sim.FrontEnd), sim.Canned(sim.Reply{Status: 429, Body: "Rate exceeded."}))
		},
		want: grades{"serving:api": "RED health"},
	},
	{
		name: "a private service has only redirected",
		change: onAPI("", func(s *sim.Service) {
			s.Public = false
			s.Idle()
			s.AddRequests(sim.Requests{Count: 1, Age: day, Status: 302})
		}),
		want: grades{"serving:api": "INCONCLUSIVE"},
	},
	{
		name:   "half the request log is excluded",
		change: excludingHalfOf(`log_id("run.googleapis.com/requests")`),
		want:   grades{"serving:api": "INCONCLUSIVE", "errors:api": "LIVE"},
	},
	{name: "a private service has traffic", change: onAPI("", func(s *sim.Service) { s.Public = false }), want: grades{"serving:api": "LIVE"}, then: neverCalled},
	{
		name:   "a private service has no traffic",
		change: onAPI("", func(s *sim.Service) { s.Public = false; s.Idle() }),
		want:   grades{"serving:api": "INCONCLUSIVE", "errors:api": "LIVE"},
		then:   neverCalled,
	},
	{
		name:   "a private service is called at its health path",
		change: onAPI("health_path: /health", func(s *sim.Service) { s.Public = false; s.Idle() }),
		want:   grades{"serving:api": "LIVE"},
		then: func(w *world, _ *probes.File) {
			wantRequests(w, 1, func(r sim.Request) bool {
				return strings.Contains(r.Header.Get("Authorization"), w.Cloud.IDToken(sim.Account))
			})
		},
	},
	{
		name: "a private service may not be invoked",
		change: func(w *world) {
			onAPI("health_path: /health", func(s *sim.Service) { s.Public = false })(w)
			w.Withheld = []string{sim.Invoke}
		},
		want: grades{"serving:api": "LIVE"},
	},
	{name: "a public function has no health path", change: onAPI("", func(s *sim.Service) { s.Function = true }), want: grades{"serving:api": "LIVE"}, then: neverCalled},
	{
		name:   "ingress admits only the load balancer",
		change: onAPI("health_path: /health", func(s *sim.Service) { s.Ingress = runpb.IngressTraffic_INGRESS_TRAFFIC_INTERNAL_LOAD_BALANCER }),
		want:   grades{"serving:api": "LIVE"},
		then:   neverCalled,
	},
	{name: "the default URL is turned off", change: onAPI("health_path: /health", func(s *sim.Service) { s.NoDefaultURL = true }), want: grades{"serving:api": "LIVE"}, then: neverCalled},
	{
		name: "an idle service answers at its health URL",
		change: func(w *world) {
			onAPI("health_url: "+w.Site.URL+"/health", func(s *sim.Service) {
				s.Ingress = runpb.IngressTraffic_INGRESS_TRAFFIC_INTERNAL_LOAD_BALANCER
				s.Idle()
			})(w)
		},
		want: grades{"serving:api": "LIVE"},
	},
	{
		name:   "the health URL gives 404",
		change: func(w *world) { w.Services = "[{name: api, health_url: " + w.Site.URL + "/absent}]" },
		want:   grades{"serving:api": "RED health"},
	},

	{
		name:   "requests failed two days ago",
		change: onAPI("", func(s *sim.Service) { s.Add5xx(12, 2*day) }),
		want:   grades{"serving:api": "WARNING 5xx", "errors:api": "LIVE", "edge:/": "WARNING 5xx"},
		then:   wantCounts("serving:api", probes.ErrorCounts{Window: 12}),
	},
	{name: "four requests failed just now", change: onAPI("", func(s *sim.Service) { s.Add5xx(4, 10*time.Minute) }), want: grades{"serving:api": "WARNING 5xx"}},
	{
		name:   "five requests failed just now",
		change: onAPI("", func(s *sim.Service) { s.Add5xx(5, 10*time.Minute) }),
		want:   grades{"serving:api": "RED 5xx", "edge:/": "RED 5xx"},
	},
	{
		name:   "the only requests of the last hour failed",
		change: onAPI("", func(s *sim.Service) { s.Idle(); s.Add5xx(1, 10*time.Minute) }),
		want:   grades{"serving:api": "RED 5xx"},
	},
	{
		name:   "no instance took the requests, so only the log has them",
		change: onAPI("", func(s *sim.Service) { s.AddRequests(sim.Requests{Count: 3, Age: day, Status: 500, NoInstance: true}) }),
		want:   grades{"serving:api": "WARNING 5xx"},
	},
	{
		name: "only an earlier checkup's requests failed",
		change: onAPI("", func(s *sim.Service) {
			s.Idle()
			s.AddRequests(sim.Requests{Count: 2, Age: 10 * time.Minute, Status: 503, UserAgent: "cloud-checkup/1.0"})
		}),
		want: grades{"serving:api": "LIVE", "edge:/": "LIVE"},
	},
	{
		name:   "failed requests are within the tolerance",
		change: onAPI("error_tolerance: 0.1%", func(s *sim.Service) { s.Add5xx(10, 2*day) }),
		want:   grades{"serving:api": "LIVE", "edge:/": "LIVE"},
		says:   texts{"serving:api": {"10 failed requests"}, "edge:/": {"within error_tolerance"}},
	},
	{
		name:   "failed requests are beyond the tolerance",
		change: onAPI("error_tolerance: 0.1%", func(s *sim.Service) { s.Add5xx(40, 2*day) }),
		want:   grades{"serving:api": "WARNING 5xx", "edge:/": "WARNING 5xx"},
	},
	{
		name:   "one request failed just now, in a tolerable week",
		change: onAPI("error_tolerance: 0.1%", func(s *sim.Service) { s.Add5xx(1, 10*time.Minute) }),
		want:   grades{"serving:api": "LIVE"},
	},
	{
		name:   "two requests failed just now, in a tolerable week",
		change: onAPI("error_tolerance: 0.1%", func(s *sim.Service) { s.Add5xx(2, 10*time.Minute) }),
		want:   grades{"serving:api": "WARNING 5xx"},
	},
	{
		name:   "a burst just now hides in a tolerable week",
		change: onAPI("error_tolerance: 0.1%", func(s *sim.Service) { s.Add5xx(8, 10*time.Minute) }),
		want:   grades{"serving:api": "RED 5xx"},
	},
	{
		name:   "a busy service has thousands of tolerable failures",
		change: onAPI("error_tolerance: 0.1%", func(s *sim.Service) { s.RequestsPerHour = 100_000; s.Add5xx(5000, 2*day) }),
		want:   grades{"serving:api": "LIVE", "edge:/": "LIVE"},
	},
	{
		name: "failures that the request metric misses break the tolerance",
		change: onAPI("error_tolerance: 0.1%", func(s *sim.Service) {
			s.RequestsPerHour = 100_000
			s.Add5xx(5000, 2*day)
			s.AddRequests(sim.Requests{Count: 50_000, Age: 3 * day, Status: 500, NoInstance: true})
		}),
		want: grades{"serving:api": "WARNING 5xx"},
	},
	{
		name: "requests failed, and cannot be counted",
		change: func(w *world) {
			w.Service("api").Add5xx(3, day)
			w.DisabledAPIs = []string{sim.Monitoring}
		},
		want: grades{"serving:api": "WARNING 5xx unread"},
	},
	{
		name:   "the request log is excluded",
		change: func(w *world) { w.Exclude(`log_id("run.googleapis.com/requests")`) },
		want:   grades{"serving:api": "INCONCLUSIVE", "edge:/": "INCONCLUSIVE", "errors:api": "LIVE"},
	},
	{
		name: "the request log is excluded, and the metric shows failures",
		change: func(w *world) {
			w.Exclude(`log_id("run.googleapis.com/requests")`)
			w.Service("api").Add5xx(3, day)
		},
		want: grades{"serving:api": "WARNING 5xx unread"},
	},
}
