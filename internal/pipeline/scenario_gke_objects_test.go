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

// barePod has no more fields than Kubernetes insists on.
func barePod(name, metadata, status string) string {
	return `{"metadata": {"name": "` + name + `", ` + metadata + `}, "spec": {"nodeName": "node-a", "containers": [{"name": "main", "image": "shop:1"}]}, "status": {` + status + `}}`
}

// withPods has a Deployment of two replicas with that status, and a ready pod beside the others.
func withPods(status string, others ...string) func(*world) {
	return onShop(func(s shop) {
		s.lists("deployments", `{"metadata": {"name": "shop", "namespace": "default", "generation": 1}, "status": {"replicas": 2, `+status+`},
			"spec": {"replicas": 2, "selector": {"matchLabels": {"app": "shop"}}, "template": {"spec": {"containers": [{"name": "main", "image": "shop:1"}]}}}}`)
		s.lists("pods", append([]string{barePod("shop-0", madeNow, readyPod)}, others...)...)
	})
}

const (
	oneReady  = `"readyReplicas": 1`
	bothReady = `"readyReplicas": 2`
	readyPod  = `"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]`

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
	{name: "GKE: the objects have few fields", change: withPods(bothReady, barePod("shop-1", madeNow, readyPod)), want: everyShopRow("LIVE")},
	{
		name:   "GKE: no controller has counted a pod with an old image",
		change: withPods(bothReady, strings.Replace(barePod("shop-1", madeNow, readyPod), "shop:1", "shop:0", 1)),
		want:   grades{"serving:shop": "INCONCLUSIVE"},
	},
	{
		name: "GKE: a pod without a template hash crashes",
		change: withPods(oneReady, barePod("shop-1", madeNow+`, "ownerReferences": [{"kind": "ReplicaSet", "name": "shop-abc", "controller": true}]`,
			`"phase": "Running", "containerStatuses": [{"name": "main", "state": {"waiting": {"reason": "CrashLoopBackOff"}}}]`)),
		want: grades{"serving:shop": "WARNING degraded", "pods:shop": "WARNING crash-loop"},
	},
	{
		name:   "GKE: a new pod has long been unschedulable",
		change: withPods(oneReady, barePod("shop-1", madeNow, `"phase": "Pending", "conditions": [{"type": "PodScheduled", "status": "False", "lastTransitionTime": OLD}]`)),
		want:   grades{"serving:shop": "WARNING degraded", "pods:shop": "WARNING pending"},
	},
	{
		name:   "GKE: a new pod's container has just failed",
		change: withPods(oneReady, barePod("shop-1", madeNow, `"phase": "Running", "containerStatuses": [{"name": "main", "state": {"terminated": {"exitCode": 1}}}]`)),
		want:   grades{"serving:shop": "WARNING degraded", "pods:shop": "WARNING not-ready"},
	},
	{
		name:   "GKE: a pod is replaced over and over",
		change: withPods(oneReady+`, "conditions": [{"type": "Available", "status": "False", "lastTransitionTime": OLD}]`, barePod("shop-1", madeNow, `"phase": "Pending"`)),
		want:   grades{"serving:shop": "WARNING degraded", "pods:shop": "WARNING pending"},
	},
	{
		name: "GKE: a pod ended with its spot node",
		change: withPods(bothReady, barePod("shop-1", madeNow, readyPod), barePod("shop-2", madeBefore, `"phase": "Failed", "reason": "Terminated", "containerStatuses": [
			{"name": "main", "restartCount": 1, "lastState": {"terminated": {"reason": "ContainerStatusUnknown", "exitCode": 137, "finishedAt": null}}}]`)),
		want: everyShopRow("LIVE"),
		says: texts{"pods:shop": {"0 restarts"}},
	},
	{
		name:   "GKE: a node is just joining",
		change: secondNode(madeNow, "", `{"type": "Ready", "status": "False", "lastTransitionTime": NOW, "message": "NetworkReady=false reason:NetworkPluginNotReady"}`),
		want:   everyShopRow("LIVE"),
	},
	{
		name:   "GKE: a new node's runtime is down",
		change: secondNode(madeNow, "", `{"type": "Ready", "status": "False", "lastTransitionTime": NOW, "message": "container runtime is down"}`),
		want:   grades{"cluster:main": "WARNING nodes"},
	},
	{
		name:   "GKE: a new pod is not ready, and does not say since when",
		change: withPods(oneReady, barePod("shop-1", madeNow, `"phase": "Running", "containerStatuses": [{"name": "main", "ready": false}]`)),
		want:   grades{"serving:shop": "WARNING degraded", "pods:shop": "WARNING not-ready"},
	},
	{
		name: "GKE: a new pod waits for its load balancer",
		change: withPods(oneReady, barePod("shop-1", madeNow, `"phase": "Running", "containerStatuses": [{"name": "main", "ready": true, "state": {"running": {"startedAt": NOW}}}],
			"conditions": [{"type": "cloud.google.com/load-balancer-neg-ready", "status": ""}, {"type": "Ready", "status": "False", "lastTransitionTime": NOW}]`)),
		want: everyShopRow("LIVE"),
	},
}
