package tools

import "github.com/cloud-checkup/cloud-checkup/internal/manifest"

// siteAddresses returns the addresses that the manifest declares as safe to GET.
func siteAddresses(m *manifest.Manifest) []string {
	var addresses []string
	if m.PublicURL != "" {
		for _, route := range m.EdgeRoutes {
			addresses = append(addresses, m.PublicURL+route.Path)
		}
	}
	for _, service := range m.Services {
		if service.HealthURL != "" {
			addresses = append(addresses, service.HealthURL)
		}
	}
	return addresses
}
