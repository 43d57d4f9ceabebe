package sim

import "google.golang.org/api/cloudbilling/v1"

func billingRoutes() []route {
	return []route{
		one("cloudbilling.projects.getBillingInfo", "GET /v1/projects/{project}/billingInfo", "resourcemanager.projects.get", getBillingInfo),
	}
}

func getBillingInfo(c *call) any {
	info := &cloudbilling.ProjectBillingInfo{Name: c.project.path() + "/billingInfo", ProjectId: c.project.ID}
	if !c.project.BillingOff {
		info.BillingEnabled, info.BillingAccountName = true, "billingAccounts/012345-6789AB-CDEF01"
	}
	return info
}
