package sim

import (
	"encoding/json"
	"fmt"

	"google.golang.org/api/cloudresourcemanager/v3"
)

// Binding is a grant in the project's IAM policy. It is only shown: Accounts and
// Withheld decide who may read.
type Binding struct {
	Role, Member string
	Condition    string
}

// Grant adds a binding, for a member such as "serviceAccount:NAME".
func (p *Project) Grant(role, member string) {
	p.Bindings = append(p.Bindings, Binding{Role: role, Member: member})
}

func projectRoutes() []route {
	const project = " /v3/projects/{project}"
	return []route{
		one("cloudresourcemanager.projects.get", "GET"+project, "resourcemanager.projects.get", getProject),
		one("cloudresourcemanager.projects.getIamPolicy", "POST"+project+":getIamPolicy", "resourcemanager.projects.getIamPolicy", getProjectPolicy),
		one("cloudresourcemanager.projects.testIamPermissions", "POST"+project+":testIamPermissions", "", testPermissions),
	}
}

func getProject(c *call) any {
	p := c.project
	return &cloudresourcemanager.Project{
		Name: "projects/" + p.Number, ProjectId: p.ID, DisplayName: p.ID, State: p.State, CreateTime: stamp(p.Ago(700 * day)),
	}
}

func getProjectPolicy(c *call) any {
	var request struct {
		Options struct{ RequestedPolicyVersion int64 }
	}
	if err := json.Unmarshal([]byte(c.Body), &request); err != nil && c.Body != "" {
		return invalid(err.Error())
	}
	return wirePolicy(c.project.Bindings, request.Options.RequestedPolicyVersion)
}

func wirePolicy(bindings []Binding, version int64) *cloudresourcemanager.Policy {
	const withConditions = 3
	policy := &cloudresourcemanager.Policy{Version: 1, Etag: "BwYAAAAAAAE="}
	byRole := map[Binding]*cloudresourcemanager.Binding{}
	for _, b := range bindings {
		key := Binding{Role: b.Role, Condition: b.Condition}
		wire := byRole[key]
		if wire == nil {
			wire = &cloudresourcemanager.Binding{Role: b.Role}
			byRole[key], policy.Bindings = wire, append(policy.Bindings, wire)
		}
		wire.Members = append(wire.Members, b.Member)
		if b.Condition != "" && version == withConditions {
			policy.Version, wire.Condition = version, &cloudresourcemanager.Expr{Title: "condition", Expression: b.Condition}
		} else if b.Condition != "" {
			wire.Role = fmt.Sprintf("%s_withcond_%x", b.Role, hash(b.Condition))
		}
	}
	return policy
}

func testPermissions(c *call) any {
	var request cloudresourcemanager.TestIamPermissionsRequest
	if err := json.Unmarshal([]byte(c.Body), &request); err != nil {
		return invalid(err.Error())
	}
	held := where(request.Permissions, func(permission string) bool { return c.project.allows(c.account, permission) })
	return &cloudresourcemanager.TestIamPermissionsResponse{Permissions: held}
}
