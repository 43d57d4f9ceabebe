package platforms

import "github.com/cloud-checkup/cloud-checkup/probes"

// What Rollout can find. The codes are the same on every platform, so that an
// accepted finding or a ticket survives a move.
var (
	Missing       = probes.Code{Name: "missing", Status: probes.Red, Severity: probes.High, Means: "The declared service does not exist"}
	NotReady      = probes.Code{Name: "not-ready", Status: probes.Red, Severity: probes.High, Means: "Nothing is ready to serve"}
	Stopped       = probes.Code{Name: "stopped", Status: probes.Red, Severity: probes.High, Means: "It is scaled to zero by hand, stopped or disabled"}
	RolloutFailed = probes.Code{Name: "rollout-failed", Status: probes.Warning, Severity: probes.High, Means: "The last deploy failed or stalled, and an older one serves"}
	Traffic       = probes.Code{Name: "traffic", Status: probes.Warning, Severity: probes.Med, Means: "The newest revision or version does not have all traffic"}
	Degraded      = probes.Code{Name: "degraded", Status: probes.Warning, Severity: probes.High, Means: "Some replicas are ready, and others are not"}
)

// RolloutCodes returns every code that a platform's Rollout can flag.
func RolloutCodes() []probes.Code {
	return []probes.Code{Missing, NotReady, Stopped, RolloutFailed, Traffic, Degraded}
}

// IdleVersions is what Usage can find.
var IdleVersions = probes.Code{Name: "idle-versions", Status: probes.Warning, Severity: probes.Med, Means: "Versions that get no traffic can still bill for instances"}

// UsageCodes returns every code that a platform's Usage can flag.
func UsageCodes() []probes.Code { return []probes.Code{IdleVersions} }
