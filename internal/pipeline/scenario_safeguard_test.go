package pipeline_test

import (
	"strings"
	"time"

	"cloud.google.com/go/run/apiv2/runpb"

	"github.com/cloud-checkup/cloud-checkup/internal/sim"
	"github.com/cloud-checkup/cloud-checkup/probes"
)

const apiAccount = "serviceAccount:api@acme-prod.iam.gserviceaccount.com"

func naming(ref sim.SecretRef, states ...string) func(*world) {
	return func(w *world) {
		secret := &sim.Secret{Name: "api-key"}
		for _, state := range states {
			secret.Versions = append(secret.Versions, &sim.SecretVersion{State: state, Created: w.Ago(day)})
		}
		w.Secrets = append(w.Secrets, secret)
		w.Service("api").Newest().Secrets = []sim.SecretRef{ref}
	}
}

func unreadVersion(version string) func(*world) {
	return func(w *world) {
		naming(sim.SecretRef{Secret: "api-key", Version: "1"}, "ENABLED", "ENABLED")(w)
		w.Cloud.Inject(func(r sim.Request) bool { return strings.HasSuffix(r.Path, "/api-key/versions/"+version) }, sim.Denied())
	}
}

func rotated(age time.Duration) func(*world) {
	return func(w *world) { w.Secret("database-url").Versions[0].Created = w.Ago(age) }
}

func expiresIn(left time.Duration) func(*world) {
	return func(w *world) { w.Secret("database-url").Expires = w.Now.Add(left) }
}

// usingOnly has the project use these hours, and none in the window before.
func usingOnly(hours float64, manifest string) func(*world) {
	return func(w *world) {
		onAPI("", func(s *sim.Service) { s.Idle(); s.AddInstanceHours(hours, time.Hour) })(w)
		w.Manifest = manifest
	}
}

var unprotected = grades{"alerting": "WARNING none"}

var safeguardScenarios = []scenario{
	{name: "there is no alert policy", change: func(w *world) { w.AlertPolicies = nil }, want: unprotected},
	{name: "the only policy is disabled", change: func(w *world) { w.AlertPolicies[0].Disabled = true }, want: unprotected},
	{name: "the only policy is invalid", change: func(w *world) { w.AlertPolicies[0].Invalid = "no such metric" }, want: unprotected},
	{name: "the only policy has no channel", change: func(w *world) { w.AlertPolicies[0].Channels = nil }, want: unprotected},
	{name: "the only channel is unverified", change: func(w *world) { w.Channels[0].Verification = "UNVERIFIED" }, want: unprotected},
	{name: "the only channel is disabled", change: func(w *world) { w.Channels[0].Disabled = true }, want: unprotected},
	{name: "a channel needs no verification", change: func(w *world) { w.Channels[0].Verification = "" }, want: grades{"alerting": "LIVE"}},
	{
		name: "the only policy is snoozed",
		change: func(w *world) {
			w.AlertPolicies[0].SnoozedFrom, w.AlertPolicies[0].SnoozedTill = w.Ago(day), w.Ago(-day)
		},
		want: unprotected,
	},
	{
		name: "a snooze and an incident are over",
		change: func(w *world) {
			policy := w.AlertPolicies[0]
			policy.SnoozedFrom, policy.SnoozedTill = w.Ago(2*day), w.Ago(day)
			policy.Incidents = []sim.Incident{{Opened: w.Ago(2 * day), Closed: w.Ago(day)}}
		},
		want: grades{"alerting": "LIVE"},
	},
	{name: "an incident is open", change: func(w *world) { w.AlertPolicies[0].Incidents = []sim.Incident{{Opened: w.Ago(day)}} }, want: grades{"alerting": "WARNING incident"}},
	{
		name: "an incident is in an unknown state",
		change: func(w *world) {
			w.Cloud.Inject(sim.OnRoute("monitoring.alerts.list"), sim.Canned(sim.JSON(200, `{"alerts":[{"name":"a","state":"MUTED"}]}`)))
		},
		want: grades{"alerting": "INCONCLUSIVE"},
	},
	{
		name: "the only policy is disabled, and channels cannot be read",
		change: func(w *world) {
			w.AlertPolicies[0].Disabled, w.Withheld = true, []string{"monitoring.notificationChannels.list"}
		},
		want: grades{"alerting": "WARNING none unread"},
	},
	{
		name: "the only uptime check is disabled, and has a ticket",
		change: func(w *world) {
			w.UptimeChecks[0].Disabled, w.Manifest = true, `ticket_map: {uptime: "#1", uptime/none: "#2"}`
		},
		want: grades{"uptime": "WARNING none"},
		then: func(w *world, file *probes.File) {
			if row, _ := file.Row("uptime"); row.Findings[0].Ticket != "#2" {
				w.T.Errorf("got the ticket %q, want the finding's own", row.Findings[0].Ticket)
			}
		},
	},

	{
		name:   "the version in use is destroyed",
		change: naming(sim.SecretRef{Secret: "api-key", Version: "1"}, "DESTROYED", "ENABLED"),
		want:   grades{"secret:api-key": "RED unusable"},
	},
	{
		name:   "a mounted secret's latest version is disabled",
		change: naming(sim.SecretRef{Secret: "api-key", Version: "latest", Volume: true}, "ENABLED", "DISABLED"),
		want:   grades{"secret:api-key": "RED unusable"},
	},
	{
		name: "versions that nothing names are disabled",
		change: func(w *world) {
			naming(sim.SecretRef{Secret: "projects/" + w.Number + "/secrets/api-key", Version: "2"}, "DISABLED", "ENABLED", "DISABLED")(w)
		},
		want: grades{"secret:api-key": "LIVE"},
	},
	{name: "the version in use is in an unknown state", change: naming(sim.SecretRef{Secret: "api-key", Version: "1"}, "SEALED"), want: grades{"secret:api-key": "INCONCLUSIVE"}},
	{name: "a secret in use is deleted", change: func(w *world) { w.Secrets = nil }, want: grades{"secret:database-url": "RED unusable"}},
	{
		name:   "a secret in use is another project's",
		change: naming(sim.SecretRef{Secret: "projects/shared-keys/secrets/stripe", Version: "1"}, "ENABLED"),
		want:   grades{"secret:stripe@shared-keys": "INCONCLUSIVE"},
	},
	{name: "the version in use cannot be read", change: unreadVersion("1"), want: grades{"secret:api-key": "INCONCLUSIVE"}},
	{name: "the newest version cannot be read", change: unreadVersion("latest"), want: grades{"secret:api-key": "INCONCLUSIVE"}},
	{
		name:   "a secret's versions can be read, and its expiry cannot",
		change: func(w *world) { w.Withheld = []string{"secretmanager.secrets.list", "secretmanager.secrets.get"} },
		want:   grades{"secret:database-url": "INCONCLUSIVE"},
	},
	{
		name:   "the newest version has no date",
		change: func(w *world) { w.Secret("database-url").Versions[0].Created = time.Time{} },
		want:   grades{"secret:database-url": "INCONCLUSIVE"},
	},
	{name: "a secret is a year old", change: rotated(365 * day), want: grades{"secret:database-url": "LIVE"}},
	{name: "a secret is a year and a day old", change: rotated(366 * day), want: grades{"secret:database-url": "WARNING old"}},
	{name: "a secret expires in 30 days", change: expiresIn(30 * day), want: grades{"secret:database-url": "WARNING expiring"}},
	{name: "a secret expires in 31 days", change: expiresIn(31 * day), want: grades{"secret:database-url": "LIVE"}},

	{name: "the runtime account is an editor", change: func(w *world) { w.Grant("roles/editor", apiAccount) }, want: grades{"iam:api": "WARNING editor", "iam:web": "LIVE"}},
	{
		name: "the runtime account is an owner on a condition",
		change: func(w *world) {
			w.Bindings = append(w.Bindings, sim.Binding{Role: "roles/owner", Member: apiAccount, Condition: "true"})
		},
		want: grades{"iam:api": "WARNING owner"},
	},
	{
		name: "the default account is an editor",
		change: func(w *world) {
			w.Service("api").Newest().Edit = func(r *runpb.Revision) { r.ServiceAccount = "" }
			w.Grant("roles/editor", "serviceAccount:"+w.Number+"-compute@developer.gserviceaccount.com")
		},
		want: grades{"iam:api": "WARNING editor"},
	},
	{
		name:   "the invoker check is off for a private service",
		change: onAPI("public: false", func(s *sim.Service) { s.Public, s.InvokerIAMDisabled = false, true }),
		want:   grades{"iam:api": "WARNING public"},
		says:   texts{"iam:api": {"HIGH", "invokerIamDisabled"}},
	},
	{name: "all users may call a private service", change: onAPI("public: false", func(*sim.Service) {}), want: grades{"iam:api": "WARNING public"}},
	{name: "a public service is closed", change: onAPI("public: true", func(s *sim.Service) { s.Public = false }), want: grades{"iam:api": "WARNING private"}},
	{
		name:   "only internal callers reach an open service",
		change: onAPI("public: false", func(s *sim.Service) { s.Ingress = runpb.IngressTraffic_INGRESS_TRAFFIC_INTERNAL_ONLY }),
		want:   grades{"iam:api": "LIVE"},
	},

	{
		name:   "instance hours have doubled",
		change: func(w *world) { w.Service("web").AddInstanceHours(170, day) },
		want:   grades{"cost": "WARNING instance-hours"},
		says:   texts{"cost": {"web went from"}},
	},
	{name: "instance hours have grown by a third", change: func(w *world) { w.Service("web").AddInstanceHours(55, day) }, want: grades{"cost": "LIVE"}},
	{name: "instance hours have risen from none to under ten", change: usingOnly(9.9, ""), want: grades{"cost": "LIVE"}},
	{name: "instance hours have risen from none to over ten", change: usingOnly(10.1, ""), want: grades{"cost": "WARNING instance-hours"}},
	{name: "a few hours are just under 1.5 times what is expected", change: usingOnly(5.9, "expected_instance_hours: 4"), want: grades{"cost": "LIVE"}},
	{name: "a few hours are just over 1.5 times what is expected", change: usingOnly(6.1, "expected_instance_hours: 4"), want: grades{"cost": "WARNING instance-hours"}},
	{
		name: "doubled hours are expected",
		change: func(w *world) {
			w.Service("web").AddInstanceHours(170, day)
			w.Manifest = "expected_instance_hours: 350"
		},
		want: grades{"cost": "LIVE"},
	},
	{name: "steady hours are far above what is expected", change: func(w *world) { w.Manifest = "expected_instance_hours: 50" }, want: grades{"cost": "WARNING instance-hours"}},
	{name: "requests were served in no instance time", change: onAPI("", func(s *sim.Service) { s.Instances = 0 }), want: grades{"cost": "INCONCLUSIVE"}},
}
