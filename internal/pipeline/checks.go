package pipeline

import (
	"github.com/cloud-checkup/cloud-checkup/probes"
	"github.com/cloud-checkup/cloud-checkup/probes/account"
	"github.com/cloud-checkup/cloud-checkup/probes/schedule"
)

// Checks returns every check of layer 1, in the order of the status table.
func Checks() []probes.Check {
	return []probes.Check{
		account.Check(),
		schedule.Check(),
	}
}

// CheckNames returns the names that skip, same_as and --only may use.
func CheckNames() []string {
	var names []string
	for _, check := range Checks() {
		names = append(names, check.Name)
	}
	return append(names, inspectionName)
}
