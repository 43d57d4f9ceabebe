package pipeline_test

import (
	"net/http"
	"strings"
	"time"

	"github.com/cloud-checkup/cloud-checkup/internal/sim"
)

// lists makes Kubernetes answer a list with these objects, in which NOW stands
// for a minute ago and OLD for a day ago.
func (s shop) lists(kind string, items ...string) {
	dates := strings.NewReplacer("NOW", s.w.Ago(time.Minute).Format(`"`+time.RFC3339+`"`), "OLD", s.w.Ago(day).Format(`"`+time.RFC3339+`"`))
	body := `{"kind": "List", "metadata": {}, "items": [` + dates.Replace(strings.Join(items, ",")) + `]}`
	s.w.Cloud.Inject(sim.OnRoute("container."+kind+".list"), sim.Canned(sim.JSON(http.StatusOK, body)))
}

func secondNode(metadata, spec, conditions string) func(*world) {
	return onShop(func(s shop) {
		s.lists("nodes", `{"metadata": {"name": "a"}, "status": {"conditions": [{"type": "Ready", "status": "True"}]}}`,
			`{"metadata": {"name": "b", `+metadata+`}, "spec": {`+spec+`}, "status": {"conditions": [`+conditions+`]}}`)
	})
}

const (
	madeNow    = `"creationTimestamp": NOW`
	madeBefore = `"creationTimestamp": OLD`
	spotNode   = madeBefore + `, "labels": {"cloud.google.com/gke-spot": "true"}`

	justLost = `{"type": "Ready", "status": "Unknown", "lastTransitionTime": NOW}`
	longDown = `{"type": "Ready", "status": "False", "lastTransitionTime": OLD}`
)

// These spell out Kubernetes' objects, for the shapes that the simulator does not make.
var gkeObjectScenarios = []scenario{
	{name: "GKE: a new node is not ready, and does not say since when", change: secondNode(madeNow, "", `{"type": "Ready", "status": "False"}`), want: grades{"cluster:main": "WARNING nodes"}},
	{name: "GKE: a new node has been lost", change: secondNode(madeNow, "", justLost), want: grades{"cluster:main": "WARNING nodes"}},
	{name: "GKE: a spot node was just taken back", change: secondNode(spotNode, "", justLost), want: grades{"cluster:main": "LIVE"}},
	{name: "GKE: a spot node stays down", change: secondNode(spotNode, "", longDown), want: grades{"cluster:main": "WARNING nodes"}},
	{
		name:   "GKE: the autoscaler is removing a node",
		change: secondNode(madeBefore, `"taints": [{"key": "ToBeDeletedByClusterAutoscaler"}]`, justLost),
		want:   grades{"cluster:main": "LIVE"},
	},
	{
		name:   "GKE: a ready node has no network",
		change: secondNode(madeBefore, "", `{"type": "Ready", "status": "True"}, {"type": "NetworkUnavailable", "status": "True", "lastTransitionTime": OLD}`),
		want:   grades{"cluster:main": "WARNING nodes"},
	},
}
