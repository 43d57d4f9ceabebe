package sim

import (
	"strings"

	"google.golang.org/api/artifactregistry/v1"
)

func artifactRoutes() []route {
	const image = "GET /v1/projects/{project}/locations/{region}/repositories/{repository}/dockerImages/{image*}"
	return []route{one("artifactregistry.dockerImages.get", image, "artifactregistry.dockerimages.get", getImage)}
}

func getImage(c *call) any {
	region, repository := c.params["region"], c.params["repository"]
	// Go's clients escape the %2F in an image's name a second time.
	image := strings.ReplaceAll(c.params["image"], "%2F", "/")
	uri := region + "-docker.pkg.dev/" + c.project.ID + "/" + repository + "/" + image
	if strings.HasSuffix(repository, "gcr.io") {
		uri = repository + "/" + c.project.ID + "/" + image
	}
	tags, ok := c.project.Images[uri]
	if !ok {
		return c.notFound()
	}
	name := c.project.pathIn(region) + "/repositories/" + repository + "/dockerImages/" + strings.ReplaceAll(image, "/", "%2F")
	return &artifactregistry.DockerImage{Name: name, Uri: uri, Tags: tags, MediaType: "application/vnd.docker.distribution.manifest.v2+json"}
}
