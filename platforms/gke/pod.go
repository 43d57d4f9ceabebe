package gke

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/cloud-checkup/cloud-checkup/internal/gcp"
	"github.com/cloud-checkup/cloud-checkup/internal/kube"
)

// An autoscaler may need this long to add a node and start a pod on it.
const startupGrace = 10 * time.Minute

// isActive reports whether the pod is meant to be serving.
func isActive(pod kube.Pod) bool {
	return pod.Deleted.IsZero() && pod.Status.Phase != "Failed" && pod.Status.Phase != "Succeeded"
}

// isReady does not go by the phase alone, which is Running in a crash loop too.
func isReady(pod kube.Pod) bool {
	containers := pod.Status.Containers
	return isActive(pod) && pod.Status.Phase == "Running" && !pod.Status.Conditions.Get("Ready").False() && len(containers) > 0 &&
		!slices.ContainsFunc(containers, func(c kube.ContainerStatus) bool { return !c.Ready || isStuck(c) })
}

// isStarting reports whether the pod is new, and nothing has gone wrong with it yet.
func isStarting(pod kube.Pod, now time.Time) bool {
	return now.Sub(pod.Created) < startupGrace && !slices.ContainsFunc(containersOf(pod), func(c kube.ContainerStatus) bool { return isStuck(c) || c.Restarts > 0 })
}

func containersOf(pod kube.Pod) []kube.ContainerStatus {
	return slices.Concat(pod.Status.InitContainers, pod.Status.Containers)
}

// isStuck takes any reason for waiting as a fault, but those of a normal start.
func isStuck(c kube.ContainerStatus) bool {
	return !slices.Contains([]string{"", "ContainerCreating", "PodInitializing"}, c.State.Waiting.Reason)
}

func whyNotReady(pod kube.Pod) string {
	containers := containersOf(pod)
	if i := slices.IndexFunc(containers, isStuck); i >= 0 {
		return containers[i].Name + " is in " + explain(containers[i].State.Waiting.Reason, containers[i].State.Waiting.Message)
	}
	for _, kind := range []string{"PodScheduled", "Ready"} {
		if condition := pod.Status.Conditions.Get(kind); condition.False() && condition.Reason != "" {
			return explain(condition.Reason, condition.Message)
		}
	}
	return cmp.Or(pod.Status.Phase, "in no known phase") + ", and not ready"
}

func explain(reason, message string) string {
	return strings.TrimSuffix(reason+" ("+message+")", " ()")
}

// lastRestart dates a container's newest restart. After a node's reboot the last
// state is gone, and the present one began with that restart.
func lastRestart(c kube.ContainerStatus) time.Time {
	return cmp.Or(c.LastState.Terminated.Finished, c.State.Running.Started, c.State.Terminated.Finished)
}

// lastChange dates the end of a pod that has failed. It is zero if nothing does.
func lastChange(pod kube.Pod) (at time.Time) {
	for _, condition := range pod.Status.Conditions {
		at = gcp.Later(at, condition.Since)
	}
	for _, c := range pod.Status.Containers {
		at = gcp.Later(at, c.State.Terminated.Finished)
	}
	return at
}
