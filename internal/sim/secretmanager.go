package sim

import (
	"strconv"
	"time"

	"google.golang.org/api/secretmanager/v1"
)

// Secret is a secret's metadata. The simulator has no values to give away.
type Secret struct {
	Name     string
	Region   string           // empty for a global secret
	Versions []*SecretVersion // the first is version 1
	Aliases  map[string]int
	Expires  time.Time
}

// SecretVersion is one version of a secret.
type SecretVersion struct {
	State   string // ENABLED, DISABLED or DESTROYED
	Created time.Time
}

func secretRoutes() []route {
	const secrets = "GET /v1/projects/{project}(?:/locations/{region})?/secrets"
	return []route{
		many("secretmanager.secrets.list", secrets, "secretmanager.secrets.list", listSecrets),
		one("secretmanager.secrets.get", secrets+"/{secret}", "secretmanager.secrets.get",
			onSecret(func(c *call, s *Secret) any { return c.project.wireSecret(s) })),
		many("secretmanager.versions.list", secrets+"/{secret}/versions", "secretmanager.versions.list", onSecret(listVersions)),
		one("secretmanager.versions.get", secrets+"/{secret}/versions/{version}", "secretmanager.versions.get", onSecret(getVersion)),
	}
}

func (c *call) secrets() []*Secret {
	return where(c.project.Secrets, func(s *Secret) bool { return s.Region == c.params["region"] })
}

func onSecret(handle func(*call, *Secret) any) handler {
	return func(c *call) any {
		if s := find(c.secrets(), func(s *Secret) bool { return s.Name == c.params["secret"] }); s != nil {
			return handle(c, s)
		}
		return c.notFound()
	}
}

func listSecrets(c *call) any {
	all := c.secrets()
	secrets, next := page(c, all)
	return &secretmanager.ListSecretsResponse{Secrets: each(secrets, c.project.wireSecret), NextPageToken: next, TotalSize: int64(len(all))}
}

func listVersions(c *call, s *Secret) any {
	versions, next := page(c, reversed(c.project.wireVersions(s)))
	return &secretmanager.ListSecretVersionsResponse{Versions: versions, NextPageToken: next, TotalSize: int64(len(s.Versions))}
}

func getVersion(c *call, s *Secret) any {
	name := c.params["version"]
	number, err := strconv.Atoi(name)
	if name == "latest" {
		number = len(s.Versions)
	} else if err != nil {
		number = s.Aliases[name]
	}
	if number < 1 || number > len(s.Versions) {
		return c.notFound()
	}
	return c.project.wireVersions(s)[number-1]
}

func (p *Project) secretPath(s *Secret) string {
	parent := "projects/" + p.Number
	if s.Region != "" {
		parent += "/locations/" + s.Region
	}
	return parent + "/secrets/" + s.Name
}

func (p *Project) wireSecret(s *Secret) *secretmanager.Secret {
	secret := &secretmanager.Secret{Name: p.secretPath(s), CreateTime: stamp(p.Now), ExpireTime: stamp(s.Expires), VersionAliases: map[string]string{}}
	if len(s.Versions) > 0 {
		secret.CreateTime = stamp(s.Versions[0].Created)
	}
	if s.Region == "" {
		secret.Replication = &secretmanager.Replication{Automatic: &secretmanager.Automatic{}}
	}
	for alias, number := range s.Aliases {
		secret.VersionAliases[alias] = strconv.Itoa(number)
	}
	return secret
}

func (p *Project) wireVersions(s *Secret) []*secretmanager.SecretVersion {
	versions := make([]*secretmanager.SecretVersion, len(s.Versions))
	for i, v := range s.Versions {
		versions[i] = &secretmanager.SecretVersion{Name: p.secretPath(s) + "/versions/" + strconv.Itoa(i+1), State: v.State, CreateTime: stamp(v.Created)}
	}
	return versions
}
