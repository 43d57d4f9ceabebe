package pipeline_test

import (
	"time"

	"google.golang.org/api/appengine/v1"

	"github.com/cloud-checkup/cloud-checkup/internal/sim"
	"github.com/cloud-checkup/cloud-checkup/probes"
)

// onApp changes the App Engine service default, and checks only it, with these settings.
func onApp(settings string, change func(*world, *sim.AppService)) func(*world) {
	return func(w *world) {
		w.Services = "[{name: default, platform: app-engine, " + settings + "}]"
		change(w, w.AddAppService("default"))
	}
}

func appInRepo(change func(repo, *sim.AppService)) func(*world) {
	return inRepo(func(r repo) { onApp("", func(_ *world, s *sim.AppService) { change(r, s) })(r.world) })
}

func appUnchanged(*world, *sim.AppService) {}

func answered(status int) sim.Requests { return sim.Requests{Count: 2, Age: day, Status: status} }

var appEngineScenarios = []scenario{
	{
		name:   "App Engine: a healthy service",
		change: onApp("public: true", appUnchanged),
		want:   grades{"serving:default": "LIVE", "errors:default": "LIVE", "iam:default": "LIVE", "cost": "LIVE"},
		says:   texts{"serving:default": {"v1 100%", "/health gave HTTP 200"}, "cost": {"168.0 instance hours"}, "iam:default": {"acme-prod@appspot"}},
	},
	{
		name: "App Engine: services are discovered",
		change: func(w *world) {
			w.Services, w.Manifest = "[]", "platform: app-engine"
			w.AddAppService("default")
			w.AddAppService("tasks").AddErrors(1, day, "no such queue")
			w.Cloud.SetPageSize(1)
		},
		want: grades{"errors:default": "LIVE", "errors:tasks": "WARNING logged"},
	},
	{
		name:   "App Engine: the project has no app",
		change: onApp("", func(w *world, _ *sim.AppService) { w.App = nil }),
		want:   grades{"serving:default": "RED missing", "errors:default": "INCONCLUSIVE"},
	},
	{
		name:   "App Engine: the app is disabled",
		change: onApp("", func(w *world, _ *sim.AppService) { w.App.Status = "USER_DISABLED" }),
		want:   grades{"serving:default": "RED stopped"},
		then:   neverCalled,
	},
	{
		name:   "App Engine: the app's state is not known",
		change: onApp("", func(w *world, _ *sim.AppService) { w.App.Status = "DOZING" }),
		want:   grades{"serving:default": "INCONCLUSIVE"},
	},
	{
		name:   "App Engine: the version with the traffic is stopped",
		change: onApp("", func(_ *world, s *sim.AppService) { s.Versions[0].ServingStatus = "STOPPED" }),
		want:   grades{"serving:default": "RED stopped"},
	},
	{
		name:   "App Engine: Google has disabled the app",
		change: onApp("", func(w *world, _ *sim.AppService) { w.App.Status = "SYSTEM_DISABLED" }),
		want:   grades{"serving:default": "RED stopped"},
	},
	{name: "App Engine: no version gets traffic", change: onApp("", func(_ *world, s *sim.AppService) { s.Split = nil }), want: grades{"serving:default": "RED not-ready"}},
	{
		name:   "App Engine: a version's state is not known",
		change: onApp("", func(_ *world, s *sim.AppService) { s.Versions[0].ServingStatus = "DOZING" }),
		want:   grades{"serving:default": "INCONCLUSIVE"},
	},
	{
		name:   "App Engine: the version with the traffic is not listed",
		change: onApp("", func(_ *world, s *sim.AppService) { s.Versions = nil }),
		want:   grades{"serving:default": "INCONCLUSIVE"},
	},
	{
		name: "App Engine: the newest version has only most of the traffic",
		change: onApp("", func(_ *world, s *sim.AppService) {
			s.Deploy("v2", day)
			s.Split = map[string]float64{"v1": 0.1, "v2": 0.9}
		}),
		want: grades{"serving:default": "WARNING traffic"},
	},
	{
		name: "App Engine: the app cannot be read, and its ingress is closed",
		change: onApp("", func(w *world, s *sim.AppService) {
			s.Ingress, w.Withheld = "INGRESS_TRAFFIC_ALLOWED_INTERNAL_ONLY", []string{"appengine.applications.get"}
		}),
		want: grades{"serving:default": "INCONCLUSIVE"},
	},
	{
		name: "App Engine: traffic is split",
		change: onApp("", func(_ *world, s *sim.AppService) {
			s.Deploy("v2", day)
			s.Split = map[string]float64{"v1": 0.9, "v2": 0.1}
		}),
		want: grades{"serving:default": "WARNING traffic"},
		says: texts{"serving:default": {"v1 90%, v2 10%"}},
	},
	{
		name: "App Engine: the last deploy was never promoted",
		change: onApp("", func(_ *world, s *sim.AppService) {
			s.Deploy("a-newer-one", day)
			s.Split = map[string]float64{"v1": 1}
		}),
		want: grades{"serving:default": "WARNING traffic"},
		says: texts{"serving:default": {"--splits a-newer-one=1"}},
	},
	{
		name: "App Engine: old versions still bill",
		change: onApp("", func(_ *world, s *sim.AppService) {
			s.Deploy("flex", 5*day).Env = "flexible"
			s.Deploy("manual", 4*day).ManualScaling = &appengine.ManualScaling{Instances: 1}
			s.Deploy("basic", 3*day).BasicScaling = &appengine.BasicScaling{MaxInstances: 1}
			s.Deploy("warm", 2*day).AutomaticScaling.StandardSchedulerSettings = &appengine.StandardSchedulerSettings{MinInstances: 1}
			s.Deploy("live", day).Env = "flexible"
		}),
		want: grades{"serving:default": "LIVE", "cost": "WARNING idle-versions"},
		says: texts{"cost": {"3 versions", "warm (minimum instances), manual (manual scaling), flex (flexible)"}},
	},
	{
		name: "App Engine: old versions are stopped or scale to zero",
		change: onApp("", func(_ *world, s *sim.AppService) {
			stopped := s.Deploy("v2", 2*day)
			stopped.Env, stopped.ServingStatus = "flexible", "STOPPED"
			s.Deploy("v3", day)
		}),
		want: grades{"serving:default": "LIVE", "cost": "LIVE"},
	},
	{
		name:   "App Engine: instance hours jump",
		change: onApp("", func(_ *world, s *sim.AppService) { s.Instances.Count = 8 * 24 * 60 }),
		want:   grades{"cost": "WARNING instance-hours"},
	},
	{
		name: "App Engine: a flexible service reports only its cores",
		change: onApp("", func(_ *world, s *sim.AppService) {
			s.Versions[0].Env, s.Instances.Type = "flexible", "appengine.googleapis.com/flex/cpu/reserved_cores"
		}),
		want: grades{"cost": "LIVE"},
	},
	{
		name: "App Engine: requests succeed but log errors",
		change: onApp("", func(_ *world, s *sim.AppService) {
			s.AddRequests(answered(200), "mail was not sent")
			s.AddErrors(1, day, "oops")
		}),
		want: grades{"serving:default": "LIVE", "errors:default": "WARNING logged"},
		says: texts{"errors:default": {"mail was not sent"}},
		then: wantCounts("errors:default", probes.ErrorCounts{Window: 3}),
	},
	{
		name:   "App Engine: a 5xx is counted once",
		change: onApp("", func(_ *world, s *sim.AppService) { s.AddRequests(answered(500), "division by zero") }),
		want:   grades{"serving:default": "WARNING 5xx", "errors:default": "LIVE", "edge:/": "WARNING 5xx"},
		says:   texts{"serving:default": {"division by zero"}},
		then:   wantCounts("serving:default", probes.ErrorCounts{Window: 2}),
	},
	{
		name: "App Engine: only the flexible request log has the 5xx",
		change: onApp("", func(_ *world, s *sim.AppService) {
			entry := s.AddRequests(sim.Requests{Count: 9, Age: time.Minute, Status: 502, NoInstance: true})
			entry.Log, entry.Proto, entry.Request = "appengine.googleapis.com/nginx.request", nil, &sim.HTTPRequest{URL: "/cart", Status: 502}
		}),
		want: grades{"serving:default": "RED 5xx", "errors:default": "LIVE"},
	},
	{
		name:   "App Engine: a request's error is ignored",
		change: onApp("ignore_errors: [client went away]", func(_ *world, s *sim.AppService) { s.AddRequests(answered(200), "client went away") }),
		want:   grades{"errors:default": "LIVE"},
		says:   texts{"errors:default": {"2 ignored"}},
	},
	{
		name: "App Engine: an ignored error stands before another",
		change: onApp("ignore_errors: [client went away]", func(_ *world, s *sim.AppService) {
			s.AddRequests(answered(200), "client went away", "disk full")
		}),
		want: grades{"errors:default": "WARNING logged"},
	},
	{
		name: "App Engine: successful requests are not stored",
		change: onApp("", func(w *world, _ *sim.AppService) {
			w.Sink("_Default").Filter = `NOT (log_id("appengine.googleapis.com/request_log") AND httpRequest.status<400)`
		}),
		want: grades{"serving:default": "LIVE", "errors:default": "INCONCLUSIVE"},
	},
	{
		name:   "App Engine: health fails",
		change: onApp("", func(_ *world, s *sim.AppService) { s.Paths["/health"] = 503 }),
		want:   grades{"serving:default": "RED health"},
	},
	{
		name:   "App Engine: a proxy guards the app",
		change: onApp("public: false, health_path: /health", func(w *world, _ *sim.AppService) { w.App.IAP = true }),
		want:   grades{"serving:default": "LIVE", "iam:default": "LIVE"},
		then:   neverCalled,
	},
	{
		name:   "App Engine: the firewall shuts out an idle service",
		change: onApp("public: true", func(w *world, s *sim.AppService) { w.App.Firewall, s.Traffic.Count = "DENY", 0 }),
		want:   grades{"serving:default": "INCONCLUSIVE", "iam:default": "WARNING private"},
		then:   neverCalled,
	},
	{
		name:   "App Engine: a worker is open to anyone",
		change: onApp("public: false", appUnchanged),
		want:   grades{"serving:default": "LIVE", "iam:default": "WARNING public"},
		then:   neverCalled,
	},
	{
		name: "App Engine: the default account is an editor",
		change: onApp("", func(w *world, _ *sim.AppService) {
			w.Bindings = append(w.Bindings, sim.Binding{Role: "roles/editor", Member: "serviceAccount:acme-prod@appspot.gserviceaccount.com"})
		}),
		want: grades{"iam:default": "WARNING editor"},
	},
	{
		name:   "App Engine: the version is named after the commit",
		change: appInRepo(func(r repo, s *sim.AppService) { s.Deploy("main-"+r.commit("api/main.go", 3*day)[:8], day) }),
		want:   grades{"currency:default": "LIVE"},
	},
	{
		name: "App Engine: a variable names an old commit",
		change: appInRepo(func(r repo, s *sim.AppService) {
			s.Versions[0].EnvVariables["GIT_COMMIT"] = r.run(0, "rev-parse", "HEAD")
			r.commit("api/main.go", 3*day)
		}),
		want: grades{"currency:default": "WARNING behind"},
	},
	{
		name:   "App Engine: the version is named after its date",
		change: appInRepo(func(_ repo, s *sim.AppService) { s.Deploy("20261224t101500", day) }),
		want:   grades{"currency:default": "INCONCLUSIVE"},
	},
	{
		name: "App Engine: tolerated errors stand in front of many inside requests",
		change: onApp("error_tolerance: 2000", func(_ *world, s *sim.AppService) {
			s.AddErrors(600, day, "tolerated")
			s.AddRequests(sim.Requests{Count: 90_000, Age: 2 * day, Status: 200}, "mail was not sent")
		}),
		want: grades{"errors:default": "INCONCLUSIVE"},
	},
	{
		name:   "App Engine: an exclusion drops all below ERROR",
		change: onApp("", func(w *world, _ *sim.AppService) { w.Exclude("severity<ERROR") }),
		want:   grades{"edge:/": "INCONCLUSIVE", "serving:default": "LIVE", "errors:default": "LIVE"},
	},
	{
		name:   "App Engine: an exclusion drops health checks",
		change: onApp("", func(w *world, _ *sim.AppService) { w.Exclude(`protoPayload.resource="/health" AND severity<ERROR`) }),
		want:   grades{"edge:/": "LIVE", "serving:default": "LIVE", "errors:default": "LIVE"},
	},
}
